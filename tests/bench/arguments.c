/* Calls a function of two integers, or of a string, that is too slow to be fused into a leaf. */
#include <stdlib.h>
#include <string.h>

static volatile long sink;

__attribute__((noinline)) static long mix(int index, long state)
{
    sink = index;
    return (state * 31 + index) & 0xfffff;
}

__attribute__((noinline)) static void note(const char *text)
{
    sink = (unsigned char)*text;
}

int main(int count, char **words)
{
    int calls = (int)strtol(words[1], NULL, 10);
    long state = 1;
    if (count > 2) {
        char *text = strdup(words[2]);
        for (int i = 0; i < calls; i++)
            note(text);
        free(text);
        return 0;
    }
    for (int i = 0; i < calls; i++)
        state = mix(i, state);
    return state < 0;
}
