/* Every kind of value that C has. test_kinds.py lists what each call must show. */
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum colour { RED, GREEN = 5, BELOW = -2 };
typedef enum { SMALL, HUGE = 0x7fffffff } extent;
struct point {
    long x, y, z;
};
struct pair {
    int first, second;
};

static inline __attribute__((always_inline)) int inlined(int a, int b)
{
    return a * b;
}

__attribute__((noinline)) static int64_t integers(int8_t tiny, uint8_t byte, short half,
                                                  unsigned word, int64_t least, uint64_t most,
                                                  int seventh, long eighth, size_t ninth)
{
    return least + tiny + byte + half + (word & 1) + (int64_t)(most & 1) + seventh + eighth +
           (int64_t)ninth;
}

static bool truth(bool yes, bool no)
{
    return yes && no;
}

static float floats(float single, double twice, long double wide)
{
    return single + (float)twice + (float)wide;
}

static long double extended(long double wide)
{
    return -wide;
}

static __int128 huge(__int128 small, unsigned __int128 large)
{
    return small * (__int128)large;
}

static enum colour enums(enum colour known, enum colour unknown, extent named)
{
    return known == GREEN && unknown != RED && named == HUGE ? BELOW : RED;
}

static const char *strings(const char *literal, char *local, const char *none,
                           const unsigned char *bytes)
{
    return none || bytes ? literal : local + 1;
}

/* Structures are passed over, however they are passed. */
static struct point structures(struct point big, int between, struct pair little, int after)
{
    big.x += between + little.first + after;
    return big;
}

/* A parameter shows what the caller gave. */
static int changes(int count, volatile int shaky)
{
    int *alias = &count;
    *alias += shaky;
    return count;
}

static int unused(int ignored)
{
    (void)ignored;
    return 1;
}

static int variadic(int count, ...)
{
    va_list rest;
    va_start(rest, count);
    int first = va_arg(rest, int);
    va_end(rest);
    return first;
}

static int recursive(int depth)
{
    return depth ? depth + recursive(depth - 1) : 0;
}

static void nothing(void) {}

int main(void)
{
    char local[] = {'a', 'b', 'c', 0};
    long sum = inlined(6, -7);
    sum += integers(-128, 255, -3, UINT_MAX, INT64_MIN + 1000, UINT64_MAX, 7, -8, 9) & 1;
    sum += truth(true, false) + (long)floats(1.5F, -0.25, 8.5L) + (long)extended(0.1L);
    sum += (long)(huge(-3, (unsigned __int128)1 << 100) >> 100);
    sum += enums(GREEN, (enum colour)3, HUGE);
    sum += *strings("text", local, NULL, NULL);
    sum += structures((struct point){1, 2, 3}, 4, (struct pair){5, 6}, 7).x;
    sum += changes(1, 2) + unused(99) + variadic(1, 42) + recursive(2);
    nothing();
    printf("%ld\n", sum);
}
