// Hundreds of threads at once: half run destructors as they end, and half are alive at exit.
#include <pthread.h>
#include <unistd.h>

enum { THREADS = 300 };

static pthread_key_t key;
static pthread_barrier_t barrier;

extern "C" void leaf() {}

extern "C" void on_object()
{
    leaf();
}

// Sets its key again once, so that it also runs in the second round of destructors.
extern "C" void on_key(void *value)
{
    leaf();
    if (value == &key)
        pthread_setspecific(key, &barrier);
}

struct Object {
    ~Object() { on_object(); }
};

extern "C" void *worker(void *)
{
    static thread_local Object object;
    pthread_setspecific(key, &key);
    leaf();
    pthread_barrier_wait(&barrier);
    return nullptr;
}

extern "C" void idle()
{
    pthread_barrier_wait(&barrier);
    for (;;)
        pause();
}

extern "C" void *idler(void *)
{
    idle();
    return nullptr;
}

int main()
{
    pthread_t workers[THREADS], other;
    pthread_key_create(&key, on_key);
    pthread_barrier_init(&barrier, nullptr, 2 * THREADS);
    for (pthread_t &thread : workers)
        if (pthread_create(&thread, nullptr, worker, nullptr) != 0 ||
            pthread_create(&other, nullptr, idler, nullptr) != 0)
            return 1;
    for (pthread_t thread : workers)
        pthread_join(thread, nullptr);
}
