/* Calls a function that does nothing else, or that makes one mark of the kind that is named. */
#include <ftrace.h>
#include <stdlib.h>

static volatile int sink;

__attribute__((noinline)) static void handle(char kind, int n)
{
    if (kind == 'i') {
        ftrace_annotate_int("op", n % 7 * (n % 5));
    } else if (kind == 't') {
        ftrace_annotate("request", "GET /orders/1234");
    } else if (kind == 'c') {
        ftrace_counter("queue", n % 100);
    } else if (kind == 'z') {
        FTRACE_ZONE("checksum");
        sink = n;
    }
    sink = n;
}

int main(int count, char **words)
{
    int calls = (int)strtol(words[1], NULL, 10);
    for (int n = 0; n < calls; n++)
        handle(*(count > 2 ? words[2] : ""), n);
    return 0;
}
