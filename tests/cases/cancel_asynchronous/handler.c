/* Under -fexceptions, a cleanup handler is run by the unwinder. */
#include <pthread.h>

extern volatile int is_spinning, never;
void cleaned(void *unused);

__attribute__((noinline)) static void spin_in_c(void)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0); /* NOLINT: what is tested */
    for (;;) {
        is_spinning = 1;
        if (never)
            pthread_testcancel();
    }
}

static inline __attribute__((always_inline)) void inlined_in_c(void)
{
    spin_in_c();
}

void *with_handler(void *unused)
{
    pthread_cleanup_push(cleaned, 0);
    inlined_in_c();
    pthread_cleanup_pop(0);
    return unused;
}
