/* Needs its tail calls to be jumps: as calls they would overflow the stack. */
#include <stdio.h>

static const char *odd(long left, const char *word);

__attribute__((noinline)) static const char *even(long left, const char *word)
{
    if (!left)
        return "even";
    return odd(left - 1, word);
}

__attribute__((noinline)) static const char *odd(long left, const char *word)
{
    if (!left)
        return word;
    return even(left - 1, word);
}

static _Bool pong(long left);

__attribute__((noinline)) static _Bool ping(long left)
{
    if (!left)
        return 1;
    return pong(left - 1);
}

__attribute__((noinline)) static _Bool pong(long left)
{
    if (!left)
        return 0;
    return ping(left - 1);
}

int main(int count, char **words)
{
    long length = count > 1 ? 3 : 20000001;
    const char *word = even(length, count > 1 ? words[1] : "odd");
    printf("%s %d\n", word, ping(length));
}
