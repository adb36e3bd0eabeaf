/* arguments CALLS [TEXT] calls a function of two integers and a result; of two integers alone, if
 * the text is empty; or of the text. Each is too slow to be fused into a leaf. */
#include <stdlib.h>
#include <string.h>

static volatile long sink;

__attribute__((noinline)) static long mix(int index, long state)
{
    sink = index;
    return (state * 31 + index) & 0xfffff;
}

__attribute__((noinline)) static void put(int index, long state)
{
    sink = index + state;
}

__attribute__((noinline)) static void note(const char *text)
{
    sink = (unsigned char)*text;
}

int main(int count, char **words)
{
    int calls = (int)strtol(words[1], NULL, 10);
    long state = 1;
    if (count > 2 && !*words[2]) {
        for (int i = 0; i < calls; i++)
            put(i, state = (state * 31 + i) & 0xfffff);
        return 0;
    }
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
