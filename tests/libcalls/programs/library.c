#include "library.h"

#include <stdarg.h>

int twice(int value)
{
    return 2 * value;
}

int thrice(int value)
{
    return 3 * value;
}

unary *address_of_twice(void)
{
    return twice;
}

int twice_inside(int value)
{
    unary *volatile function = twice;
    return function(value) + 1;
}

static int negate(int value)
{
    return -value;
}

__attribute__((used)) static unary *pick(void)
{
    return negate;
}
int picked(int value) __attribute__((ifunc("pick")));

int first_edition(void)
{
    return 1;
}
__asm__(".symver first_edition, edition@FIRST");

int second_edition(void)
{
    return 2;
}
__asm__(".symver second_edition, edition@@SECOND");

double sum_of_pairs(int count, ...)
{
    va_list list;
    va_start(list, count);
    double sum = 0;
    for (int i = 1; i <= count; i++) {
        sum += i * va_arg(list, int);
        sum += i * va_arg(list, double);
    }
    va_end(list);
    return sum;
}

struct big reversed(struct big big, long double scale)
{
    struct big result;
    for (int i = 0; i < 300; i++)
        result.words[i] = (long)(big.words[299 - i] * scale);
    return result;
}

int each(int count, unary *visit)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += visit(i);
    return sum;
}
