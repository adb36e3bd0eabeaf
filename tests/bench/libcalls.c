/* Calls one small function often. It is built into the program, or with LIBRARY as a library. */
#include <stdio.h>
#include <stdlib.h>

long mix(int index, long state);

#ifndef IMPORTS
static volatile long last;

/* With no effect between its entry and its exit, a traced call would be one event and not two. */
__attribute__((noinline)) long mix(int index, long state)
{
    last = state;
    return (state * 31 + index) & 0xffffff;
}
#endif

#ifndef LIBRARY
int main(int count, char **arguments)
{
    long state = 0;
    for (int i = 0, calls = count > 1 ? atoi(arguments[1]) : 0; i < calls; i++)
        state = mix(i, state);
    printf("%ld\n", state);
    return 0;
}
#endif
