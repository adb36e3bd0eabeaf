/* Values logged under signals, while another thread keeps unmapping the strings. Each call's
 * values follow from its first. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { CALLS = 4000, SIGNALS = 50, PAGE = 4096 };

static atomic_int signals, is_done;
static char *page;

__attribute__((noinline)) static long work(int n, long wide, const char *text)
{
    __asm__ volatile("" : : "r"(text));
    return wide - n;
}

__attribute__((noinline)) static void peek(const char *fleeting)
{
    __asm__ volatile("" : : "r"(fleeting));
}

static void run(int n)
{
    char text[64];
    for (int i = 0; i < 40; i++)
        text[i] = (char)('a' + n % 26);
    text[40] = '\0';
    work(n, n * 0x100000001L, text);
}

static void on_timer(int number)
{
    run(number + signals++);
}

static void *flicker(void *unused)
{
    while (!is_done) {
        mprotect(page, PAGE, PROT_NONE);
        mprotect(page, PAGE, PROT_READ);
    }
    return unused;
}

int main(void)
{
    page = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    pthread_create(&thread, NULL, flicker, NULL);
    signal(SIGALRM, on_timer);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    int calls = 0;
    for (; calls < CALLS || signals < SIGNALS; calls++) {
        run(calls);
        peek(page);
    }
    signal(SIGALRM, SIG_IGN);
    is_done = 1;
    pthread_join(thread, NULL);
    printf("%d\n", calls + signals);
}
