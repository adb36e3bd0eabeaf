/* Two threads, recursion both direct and mutual, a sleep, and one call that is slower than usual.
 */
#include <pthread.h>
#include <unistd.h>

static volatile unsigned sink;

void weigh(unsigned grams)
{
    for (unsigned i = 0; i < grams; i++)
        sink += i;
}

unsigned fib(unsigned n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

void pong(unsigned n);

void ping(unsigned n)
{
    weigh(20000);
    if (n)
        pong(n - 1);
}

void pong(unsigned n)
{
    ping(n);
}

void wait_for_delivery(void)
{
    usleep(60000);
}

void serve(unsigned customer)
{
    weigh(customer == 77 ? 40000000 : 30000);
}

void *restock(void *unused)
{
    for (int i = 0; i < 50; i++)
        weigh(100000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, restock, NULL);
    for (unsigned customer = 0; customer < 200; customer++)
        serve(customer);
    sink = fib(10);
    ping(5);
    wait_for_delivery();
    return pthread_join(thread, NULL);
}
