/* For Linux: the decoder that ftrace.exe has must agree with Zydis on a file of code. Prints how
 * many instructions that had. */
#include <stdio.h>

#include "sample/windows/encoding.h"

int main(int count, char **words)
{
    static uint8_t code[1 << 21];
    FILE *file = count > 1 ? fopen(words[1], "rb") : NULL;
    size_t size = file ? fread(code, 1, sizeof code, file) : 0, agreed = 0;
    for (size_t at = 0; at < size;) {
        struct instruction truth = machine_decode(code + at, size - at, at);
        struct instruction ours = encoding_read(code + at, size - at, at).instruction;
        bool is_transfer = truth.kind >= INSTRUCTION_CALL && truth.kind <= INSTRUCTION_RETURN;
        bool is_transaction = (code[at] | 1) == 0xc7 || code[at] == 0x0f; /* to Zydis, a branch */
        if (ours.size != truth.size ||
            ((is_transfer || ours.kind >= INSTRUCTION_CALL) && !is_transaction &&
             (ours.kind != truth.kind || ours.target != truth.target))) {
            fprintf(stderr, "at %#zx: %02x %02x %02x %02x\n", at, code[at], code[at + 1],
                    code[at + 2], code[at + 3]);
            return 1;
        }
        agreed++;
        at += truth.size;
    }
    printf("%zu\n", agreed);
    return 0;
}
