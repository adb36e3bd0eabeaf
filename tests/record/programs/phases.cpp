// phases SCENE: hot, tiny functions among rare ones, under each kind of control flow. It prints how
// often it called `tiny`, by its own count.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <ftrace.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define FUNCTION extern "C" __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static const long hot = 400000;
static long *total; // shared with children
static thread_local long calls;
static volatile long sink;

FUNCTION void tiny(long spins)
{
    calls++;
    while (spins--)
        sink = spins;
}

FUNCTION void rare()
{
    sink = 0;
}

// Hot, and open on the stack as it is demoted. It calls `rare` once.
FUNCTION void descend(int depth, bool is_last)
{
    if (depth)
        descend(depth - 1, is_last);
    else if (is_last)
        rare();
    tiny(0);
}

FUNCTION void burst()
{
    for (long left = hot / 8; left--;)
        descend(7, !left);
}

UNTRACED static void add_calls()
{
    __atomic_fetch_add(total, calls, __ATOMIC_RELAXED);
    calls = 0;
}

FUNCTION void *worker(void *calls_wanted)
{
    for (long i = (long)calls_wanted; i; i--)
        tiny(0);
    if (!calls_wanted)
        burst();
    add_calls();
    return nullptr;
}

FUNCTION void threads()
{
    pthread_t all[4];
    for (pthread_t &thread : all)
        pthread_create(&thread, nullptr, worker, nullptr);
    for (pthread_t thread : all)
        pthread_join(thread, nullptr);
}

FUNCTION void short_threads()
{
    for (int i = 0; i < 400; i++) {
        pthread_t thread;
        pthread_create(&thread, nullptr, worker, (void *)1000);
        pthread_join(thread, nullptr);
    }
}

FUNCTION void forks()
{
    for (int i = 0; i < 2; i++) {
        add_calls();
        if (fork() == 0) {
            worker(nullptr);
            _exit(0);
        }
        burst();
        wait(nullptr);
    }
}

FUNCTION void library()
{
    for (int i = 0; i < 2; i++) {
        void *handle = dlopen("./library.so", RTLD_NOW);
        auto function = (void (*)())dlsym(handle, "in_library");
        for (long left = hot; left--;)
            function();
        dlclose(handle);
    }
    burst();
}

static jmp_buf place;

FUNCTION void leave(bool by_jump)
{
    burst();
    if (by_jump)
        longjmp(place, 1); // NOLINT(cert-err52-cpp)
    throw 1;
}

// Its own outermost frame is demoted between the mark and the jump.
FUNCTION void guarded(int what)
{
    if (what == 0)
        return;
    try {
        if (!setjmp(place)) { // NOLINT(cert-err52-cpp)
            for (long left = hot; left--;)
                guarded(0);
            leave(what == 1);
        }
    } catch (int) {
        sink = 0;
    }
}

FUNCTION void jumps()
{
    guarded(1);
    guarded(2);
}

FUNCTION void leaps()
{
    longjmp(place, 1); // NOLINT(cert-err52-cpp)
}

// The last of its many marks is the one that counts, though it is the same as all before it.
FUNCTION void marks_or_leaps(bool does_leap)
{
    if (!setjmp(place) && does_leap) // NOLINT(cert-err52-cpp)
        leaps();
    tiny(0);
}

FUNCTION void marks()
{
    for (long left = hot; left--;)
        marks_or_leaps(left % (hot / 4) == 0);
}

static ucontext_t home, away;

FUNCTION void pass(bool yields)
{
    if (yields)
        swapcontext(&away, &home);
}

FUNCTION void on_fiber()
{
    pass(true);
    burst();
}

FUNCTION void fibers()
{
    static char stack[1 << 18];
    getcontext(&away);
    away.uc_stack = {stack, 0, sizeof stack};
    away.uc_link = &home;
    makecontext(&away, on_fiber, 0);
    swapcontext(&home, &away);
    for (long left = hot; left--;)
        pass(false);
    swapcontext(&home, &away);
}

FUNCTION void guests()
{
    ftrace_function outer = ftrace_define("outer", "script", 1);
    ftrace_function inner = ftrace_define("inner", "script", 2);
    ftrace_enter(outer);
    ftrace_enter(inner);
    for (long left = hot; left--;) {
        ftrace_enter(inner);
        ftrace_exit(inner);
    }
    ftrace_exit(inner);
    burst();
    ftrace_exit(outer);
}

FUNCTION void regions()
{
    for (int i = 0; i < 3; i++) {
        ftrace_start();
        burst();
        ftrace_stop();
        add_calls();
        burst();
        calls = 0;
    }
}

// After the burst no timed function runs at all, and `tiny` has become long.
FUNCTION void change()
{
    burst();
    for (int left = 1500; left--;) {
        tiny(20000);
        usleep(1000);
    }
}

FUNCTION void once_slow()
{
    for (int request = 0; request < 40; request++)
        [request]() __attribute__((noinline))
        {
            for (long left = hot / 8; left--;)
                tiny(request == 30 && !left ? 200000000 : 0);
        }
    ();
}

FUNCTION void killed()
{
    burst();
    add_calls();
    printf("%ld\n", *total);
    fflush(stdout);
    raise(SIGKILL);
}

FUNCTION void after()
{
    sink = 0;
}

int main(int count, char **arguments)
{
    total = (long *)mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ((void (*)())dlsym(RTLD_DEFAULT, arguments[count - 1]))();
    after();
    add_calls();
    printf("%ld\n", *total);
}
