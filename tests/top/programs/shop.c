/* Serves rounds of orders on two threads: argv[1] of them, or until a file named "stop" appears. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DIGITS = 100000 };

static long rounds;
static volatile unsigned sum;

static void add_digit(unsigned digit)
{
    sum += digit;
}

static void price(void)
{
    for (unsigned i = 0; i < DIGITS; i++)
        add_digit(i);
}

static void deliver(void)
{
    usleep(5000);
}

static void order(void)
{
    price();
    deliver();
}

static void stock_take(void)
{
    usleep(400000);
}

static int is_open(long round)
{
    return rounds ? round < rounds : access("stop", F_OK) != 0;
}

static void *clerk(void *unused)
{
    pthread_setname_np(pthread_self(), "clerk");
    do
        stock_take();
    while (!rounds && is_open(0));
    return unused;
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    pthread_t thread;
    pthread_create(&thread, NULL, clerk, NULL);
    puts("the shop is \033[31mopen");
    fflush(stdout);
    for (long round = 0; is_open(round); round++)
        order();
    pthread_join(thread, NULL);
    fputs("the shop is shut\n", stderr);
    return 3;
}
