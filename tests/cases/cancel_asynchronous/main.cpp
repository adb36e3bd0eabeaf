// Threads are cancelled in the middle of a loop, in a function with nothing to clean up. Their
// callers' destructors and handlers must run.
#include <pthread.h>
#include <unistd.h>

extern "C" {
void *with_handler(void *);
volatile int is_spinning, never, cleanups;

void cleaned(void *)
{
    cleanups = cleanups + 1;
}

__attribute__((noinline)) void spin()
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr); // NOLINT: what is tested
    for (;;) {
        is_spinning = 1;
        if (never)
            pthread_testcancel();
    }
}

void *with_destructor(void *)
{
    struct Guard {
        __attribute__((no_instrument_function)) ~Guard() { cleaned(nullptr); }
    } guard;
    spin();
    return nullptr;
}
}

int main()
{
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        is_spinning = 0;
        pthread_create(&thread, nullptr, i % 2 ? with_handler : with_destructor, nullptr);
        while (!is_spinning)
            usleep(100);
        pthread_cancel(thread);
        pthread_join(thread, nullptr);
    }
    return cleanups != 10;
}
