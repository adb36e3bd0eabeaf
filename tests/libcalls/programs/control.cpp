// Leaves library calls by every way but a return, and prints what it sees.
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "library.h"

#define APART extern "C" __attribute__((noinline))

namespace
{
int cleanups;
struct Cleanup {
    ~Cleanup() { cleanups++; }
};
std::jmp_buf place;
ucontext_t home, fiber;
int ends[2];
} // namespace

APART int throws(int value)
{
    Cleanup cleanup;
    throw value + 7;
}

APART int passes_on(int value)
{
    Cleanup cleanup;
    return each(1, throws) + value;
}

APART int catches()
{
    try {
        return each(1, passes_on);
    } catch (int value) {
        return twice(value);
    }
}

APART int catches_the_librarys(const std::string &text)
{
    try {
        return text.at(100);
    } catch (const std::out_of_range &) {
        return twice(1);
    }
}

APART int jumps(int value)
{
    std::longjmp(place, value + 1);
}

APART int lands()
{
    if (setjmp(place) == 0)
        each(1, jumps);
    return twice(2);
}

APART void *blocks(void *)
{
    Cleanup cleanup;
    char byte;
    return reinterpret_cast<void *>(read(ends[0], &byte, 1));
}

APART int cancels()
{
    pthread_t thread;
    void *result = nullptr;
    if (pipe(ends) == 0 && pthread_create(&thread, nullptr, blocks, nullptr) == 0) {
        pthread_cancel(thread);
        pthread_join(thread, &result);
    }
    return result == PTHREAD_CANCELED;
}

APART int borrows()
{
    int status = 0;
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0)
        _exit(5);
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

APART int forks()
{
    int status = 0;
    if (fork() == 0)
        _exit(twice(3));
    wait(&status);
    return WEXITSTATUS(status);
}

// The whole stack, and one that is cut short.
APART int prints_frames(int cut)
{
    void *frames[100];
    int count = backtrace(frames, cut ? 4 : 100);
    for (int i = 0; i < count; i++) {
        Dl_info info = {};
        dladdr(frames[i], &info);
        std::printf("%s+%tx ", info.dli_sname ? info.dli_sname : "?",
                    static_cast<char *>(frames[i]) - static_cast<char *>(info.dli_fbase));
    }
    return std::printf("\n") > 0;
}

APART int yields(int value)
{
    swapcontext(&fiber, &home);
    return value;
}

APART void on_a_fiber()
{
    each(2, yields);
}

APART int resumes(int value)
{
    swapcontext(&home, &fiber);
    return value;
}

// Library calls are open on both stacks at once.
APART int switches()
{
    static char stack[1 << 18];
    getcontext(&fiber);
    fiber.uc_stack.ss_sp = stack;
    fiber.uc_stack.ss_size = sizeof stack;
    fiber.uc_link = &home;
    makecontext(&fiber, on_a_fiber, 0);
    return each(3, resumes);
}

int main()
{
    std::printf("%d ", catches());
    std::printf("%d ", catches_the_librarys("short"));
    std::printf("%d ", lands());
    std::printf("%d ", cancels());
    std::printf("%d ", borrows());
    std::printf("%d ", forks());
    std::printf("%d ", switches());
    std::printf("%d\n", cleanups);
    return each(2, prints_frames) != 2;
}
