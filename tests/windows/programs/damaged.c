/* What the sampler reads may hold anything. Reads seeded, damaged copies of a program, and prints
 * how many were still taken for one. Then checks ranges, whose tree is ours here, against an array.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "sample/code/contents.h"
#include "sample/code/flow.h"
#include "sample/ranges.h"

static size_t random_below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

static bool read_damaged(const uint8_t *whole, size_t size)
{
    uint8_t *copy = memcpy(memory_new(size, 1), whole, size);
    for (size_t left = random_below(200); left; left--)
        copy[random_below(left % 32 ? size : 1024)] = (uint8_t)random_below(256);
    FILE *file = fopen("damaged", "wb");
    fwrite(copy, 1, random_below(8) ? size : random_below(size), file);
    fclose(file);
    free(copy);
    struct contents contents = {0};
    if (!contents_open(&contents, open("damaged", O_RDONLY | O_BINARY), "damaged"))
        return false;
    for (uint64_t offset = 0, address; offset < 0x4000; offset += 1 + random_below(16))
        if (contents_address(&contents, offset, &address))
            free(contents_rule(&contents, address));
    for (size_t i = 0, sites; i < contents.symbols.count; i++)
        if (contents_sites(&contents, &contents.symbols.items[i], &sites) && sites)
            flow_free(flow_read(&contents, &contents.symbols.items[i]));
    contents_close(&contents);
    return true;
}

static bool ranges_agree(void)
{
    enum { SPACE = 4096 };
    static uint64_t ticks[SPACE];
    struct ranges ranges = {0}, copy = {0};
    for (uint64_t tick = 1; tick < 5000; tick++) {
        uint64_t start = random_below(SPACE - 32), end = start + 1 + random_below(31);
        ranges_put(&ranges, &(struct range){.start = start, .end = end, .tick = tick});
        while (start < end)
            ticks[start++] = tick;
    }
    ranges_inherit(&copy, &ranges);
    ranges_free(&ranges);
    for (uint64_t at = 0; at < SPACE; at++) {
        const struct range *found = ranges_find(&copy, at, at + 1);
        if ((found ? found->tick : 0) != ticks[at])
            return false;
    }
    return true;
}

int main(int count, char **words)
{
    static uint8_t whole[1 << 20];
    FILE *file = count > 1 ? fopen(words[1], "rb") : NULL;
    size_t size = file ? fread(whole, 1, sizeof whole, file) : 0, taken = 0;
    for (int i = 0; size && i < 300; i++)
        taken += read_damaged(whole, size);
    printf("%d\n", (int)taken);
    return !ranges_agree();
}
