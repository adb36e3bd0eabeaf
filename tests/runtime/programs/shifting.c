/* Two threads call eight probes without pause, while the main thread makes their sites change
 * between counting by themselves and counting through stubs. It prints the calls of each probe. */
#include <ftrace.h>
#include <pthread.h>
#include <stdio.h>

static volatile int is_done;

#define PROBE(n) \
    __attribute__((noipa, aligned(16), patchable_function_entry(n))) void probe##n(void) {}
/* clang-format off */
PROBE(0) PROBE(1) PROBE(2) PROBE(3) PROBE(4) PROBE(5) PROBE(6) PROBE(7)
static void (*const probes[])(void) = {probe0, probe1, probe2, probe3, probe4, probe5, probe6, probe7};
/* clang-format on */

static void *call_probes(void *rounds)
{
    for (; !is_done; ++*(long *)rounds)
        for (int i = 0; i < 8; i++)
            probes[i]();
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    long rounds[2][16] = {0};
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, call_probes, rounds[i]);
    for (int i = 0; i < 2000; i++) {
        ftrace_count_begin();
        ftrace_count_end();
    }
    is_done = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", rounds[0][0] + rounds[1][0]);
    return 0;
}
