#ifndef FTRACE_OS_INLINE_H
#define FTRACE_OS_INLINE_H

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>

#include "linux_inline.h"

#define OS_NAME "linux"
#define OS_EXPORT __attribute__((visibility("default")))
/* Any other model may call malloc at a thread's first use. */
#define OS_STATIC_TLS __attribute__((tls_model("initial-exec")))

/* The runtime makes its own system calls: libc's may be cancellation points, or interposed. */
#define LINUX_CALL(name, ...) LINUX_CALL_(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define LINUX_CALL_(number, a, b, c, d, e, f, ...) \
    linux_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

struct os_interruptions {
    uint64_t signal_mask;
};

/* All but faults, which cannot wait, and glibc's own two, which another thread may wait for. */
#define LINUX_SIGNAL(number) ((uint64_t)1 << ((number)-1))
#define LINUX_PATIENT_SIGNALS                                                \
    (~(LINUX_SIGNAL(SIGSEGV) | LINUX_SIGNAL(SIGBUS) | LINUX_SIGNAL(SIGILL) | \
       LINUX_SIGNAL(SIGFPE) | LINUX_SIGNAL(SIGTRAP) | LINUX_SIGNAL(SIGSYS) | \
       LINUX_SIGNAL(SIGKILL) | LINUX_SIGNAL(SIGSTOP) | LINUX_SIGNAL(32) | LINUX_SIGNAL(33)))

/* For os_setting(), before libc has started. */
extern char **linux_first_environment;

__attribute__((weak, visibility("default"))) void __sanitizer_print_stack_trace(void);

static inline bool linux_has_sanitizer(void)
{
    return __sanitizer_print_stack_trace != NULL;
}

extern _Thread_local struct thread *volatile this_thread OS_STATIC_TLS;

#define os_self() this_thread
#define os_set_self(thread) (this_thread = (thread))

/* From the thread pointer. For a variable in static TLS, it is the same in every thread. */
static inline intptr_t os_thread_offset(const volatile void *address)
{
    return (intptr_t)address - (intptr_t)__builtin_thread_pointer();
}

static inline uint64_t linux_clock_ns(clockid_t clock)
{
    struct timespec time = {0, 0};
    LINUX_CALL(clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Like the cycle counter, this one goes on while the machine is suspended. */
static inline uint64_t os_monotonic_ns(void)
{
#ifdef LINUX_CALLS_DISCARD_VECTORS
    return linux_light_monotonic_ns();
#else
    return linux_clock_ns(CLOCK_BOOTTIME);
#endif
}

/* The address from a system call that maps memory, or NULL. */
static inline void *linux_mapped(long result)
{
    return (unsigned long)result > -4096UL ? NULL : (void *)result;
}

#endif
