#include "chunk.h"

void chunk_fill(uint64_t *words, size_t count, uint64_t cursor)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
    pair even = {cursor, cursor + 8}, odd = even + 16;
    size_t at = 0;
    for (; at + 4 <= count; at += 4, even += 32, odd += 32) {
        *(pair *)&words[at] = even;
        *(pair *)&words[at + 2] = odd;
    }
    for (; at < count; at++)
        words[at] = cursor + 8 * at;
    words[count - 1] = note_word(NOTE_END, 0);
}
