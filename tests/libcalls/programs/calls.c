/* Calls a library in every way, and prints what comes back. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "library.h"

int old_edition(void);
__asm__(".symver old_edition, edition@FIRST");
__attribute__((weak)) int absent(void);

#define APART __attribute__((noinline))
#define FOUR_PAIRS 1, 0.5, 2, 1.5, 3, 2.5, 4, 3.5

unary *volatile table[] = {twice};
void *volatile kept;

/* A compiler loads the addresses before the loop. */
APART static int in_a_loop(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += i % 4 ? twice(i) : picked(i);
    return sum;
}

APART static int at_the_tail(int value)
{
    return thrice(value);
}

APART static double on_the_stack(void)
{
    struct big big;
    for (int i = 0; i < 300; i++)
        big.words[i] = i;
    big = reversed(big, 2);
    return sum_of_pairs(20, FOUR_PAIRS, FOUR_PAIRS, FOUR_PAIRS, FOUR_PAIRS, FOUR_PAIRS) +
           (double)(big.words[0] + big.words[298]);
}

static int visit(int value)
{
    return thrice(value) + 1;
}

APART static void parse(const char *text)
{
    kept = malloc(strlen(text));
    free(kept);
}

APART static int pointers_are_equal(void)
{
    unary *volatile own = twice;
    return own == address_of_twice() && own == table[0] && own == dlsym(RTLD_DEFAULT, "twice");
}

/* With -fno-plt, one load may serve the pointer and the calls. */
APART static int calls_and_keeps(int count)
{
    int sum = 0;
    table[0] = twice;
    for (int i = 0; i < count; i++)
        sum += twice(i);
    return table[0] == twice && address_of_twice() == table[0] ? sum : -1;
}

APART static int keeps_errno(void)
{
    return close(-1) == -1 && errno == EBADF;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < 3; i++)
        parse(arguments[0]);
    printf("%d %d %.1f\n", in_a_loop(1000 * count), at_the_tail(count), on_the_stack());
    printf("%d %d %d %d\n", each(5, visit), old_edition(), edition(), twice_inside(4));
    printf("%d %d %d %d\n", pointers_are_equal(), calls_and_keeps(10 * count), keeps_errno(),
           absent ? absent() : -1);
    return 0;
}
