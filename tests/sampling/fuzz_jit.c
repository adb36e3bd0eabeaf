/* Gives both JIT parsers the input, whole and as a growing file, which must come to the same. What
 * they find goes into a process's table of code. */
#include <string.h>

#include "sample/jit/jit.h"

struct outcome {
    struct jit jit;
    uint64_t digest;
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void take(void *context, const struct jit_entry *entry)
{
    struct outcome *outcome = context;
    size_t length = entry->name ? strlen(entry->name) : 1;
    require(entry->address + entry->size > entry->address && length && length < JIT_NAME_LIMIT);
    outcome->digest = outcome->digest * 31 + entry->address + entry->size * 7 + length;
    if (entry->name && !entry->time)
        jit_name(&outcome->jit, entry, 1);
    else
        jit_change(&outcome->jit, entry, entry->time);
}

static uint64_t read_growing(jit_parse *parse, const uint8_t *bytes, size_t size, size_t step)
{
    struct outcome outcome = {0};
    struct jit_parser parser = {.take = take, .context = &outcome};
    for (size_t done = 0, written = 0; written < size;) {
        written = MIN(size, written + step);
        done += parse(&parser, bytes + done, written - done, written == size);
        require(done <= written && written - done < JIT_PIECE_BYTES);
    }
    jit_advance(&outcome.jit, UINT64_MAX / 2);
    jit_free(&outcome.jit);
    return outcome.digest + (parser.fault != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    jit_parse *parsers[] = {perf_map_parse, jitdump_parse};
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        require(read_growing(parsers[i], bytes, size, size) ==
                read_growing(parsers[i], bytes, size, size / 16 + 1));
    return 0;
}
