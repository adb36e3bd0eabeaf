#include "record/attach/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/memory.h"

#define ANY 0x10000 /* address or size */
#define NEEDS(name, ...)          \
    {                             \
#name, SYS_##name, false, \
        {                         \
            __VA_ARGS__           \
        }                         \
    }
#define TRIES(name, ...)         \
    {                            \
#name, SYS_##name, true, \
        {                        \
            __VA_ARGS__          \
        }                        \
    }

/* Those of the errand, the loader and the runtime. */
static const struct call {
    const char *name;
    int number;
    bool may_fail;
    uint64_t arguments[6];
} calls[] = {
    NEEDS(rt_sigprocmask, 0),
    NEEDS(rt_sigpending, ANY),
    NEEDS(rt_sigaction, 1),
    NEEDS(restart_syscall, 0),
    NEEDS(socketpair, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK),
    NEEDS(recvmsg, 9, ANY, MSG_CMSG_CLOEXEC),
    NEEDS(sendto, 9, ANY, ANY, MSG_NOSIGNAL),
    NEEDS(close, 9),
    NEEDS(openat, (uint64_t)AT_FDCWD, ANY, O_RDONLY | O_CLOEXEC),
    NEEDS(read, 9, ANY, ANY),
    NEEDS(newfstatat, 9, ANY, ANY, AT_EMPTY_PATH),
    NEEDS(fstat, 9, ANY),
    NEEDS(mmap, 0, ANY, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, 9),
    NEEDS(mmap, 0, ANY, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX),
    NEEDS(mprotect, ANY, ANY, PROT_READ),
    NEEDS(mremap, ANY, 1, ANY, MREMAP_MAYMOVE | MREMAP_FIXED, ANY),
    NEEDS(munmap, ANY, ANY),
    NEEDS(madvise, ANY, ANY, MADV_WIPEONFORK),
    NEEDS(futex, ANY, FUTEX_WAKE, 1),
    NEEDS(getpid, 0),
    NEEDS(gettid, 0),
    NEEDS(clock_gettime, CLOCK_THREAD_CPUTIME_ID, ANY),
    NEEDS(ppoll, 0, 0, ANY),
    TRIES(mprotect, ANY, ANY, PROT_READ | PROT_WRITE | PROT_EXEC),
    TRIES(munlock, ANY, 1),
    TRIES(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE),
    TRIES(prctl, PR_GET_NAME, ANY),
    TRIES(prlimit64, 0),
    TRIES(readlinkat, (uint64_t)AT_FDCWD, ANY),
    TRIES(sigaltstack, 0, ANY),
    TRIES(tgkill, 9, 9, 0),
    TRIES(sched_yield, 0),
    TRIES(brk, 0),
};

static uint32_t compute(unsigned operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return b ? a / b : 0;
    case BPF_AND:
        return a & b;
    case BPF_OR:
        return a | b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return a << b % 32;
    case BPF_RSH:
        return a >> b % 32;
    default:
        return -a;
    }
}

static bool holds(unsigned test, uint32_t a, uint32_t b)
{
    return test == BPF_JEQ ? a == b : test == BPF_JGT ? a > b : test == BPF_JGE ? a >= b : a & b;
}

static uint32_t load(const struct sock_filter *step, const struct seccomp_data *data,
                     const uint32_t *memory)
{
    uint32_t word = BPF_MODE(step->code) == BPF_LEN ? sizeof *data : step->k;
    if (BPF_MODE(step->code) == BPF_ABS && step->k <= sizeof *data - sizeof word)
        memcpy(&word, (const char *)data + step->k, sizeof word);
    return BPF_MODE(step->code) == BPF_MEM ? memory[step->k % BPF_MEMWORDS] : word;
}

/* The kernel has checked the program, which can only jump forwards. */
static uint32_t run(const struct sock_filter *steps, size_t count, const struct seccomp_data *data)
{
    uint32_t a = 0, x = 0, memory[BPF_MEMWORDS] = {0};
    for (size_t at = 0; at < count; at++) {
        const struct sock_filter *step = &steps[at];
        unsigned class = BPF_CLASS(step->code), operation = BPF_OP(step->code);
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? x : step->k;
        if (class == BPF_LD || class == BPF_LDX)
            *(class == BPF_LD ? &a : &x) = load(step, data, memory);
        else if (class == BPF_ST || class == BPF_STX)
            memory[step->k % BPF_MEMWORDS] = class == BPF_ST ? a : x;
        else if (class == BPF_ALU)
            a = compute(operation, a, operand);
        else if (class == BPF_JMP && operation == BPF_JA)
            at += step->k;
        else if (class == BPF_JMP)
            at += holds(operation, a, operand) ? step->jt : step->jf;
        else if (class == BPF_RET)
            return BPF_RVAL(step->code) == BPF_A ? a : step->k;
        else if (BPF_MISCOP(step->code) == BPF_TAX)
            x = a;
        else
            a = x;
    }
    return SECCOMP_RET_KILL_PROCESS;
}

bool seccomp_find_forbidden(uint32_t tid, const char **call)
{
    static struct sock_filter steps[BPF_MAXINSNS];
    struct __ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info);
    *call = NULL;
    for (uintptr_t index = 0; !*call; index++) {
        long count = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, index, steps);
        if (count < 0)
            return errno == ENOENT;
        for (size_t i = 0; i < COUNT_OF(calls) && !*call; i++) {
            struct seccomp_data data = {calls[i].number, info.arch,
                                        .instruction_pointer = info.instruction_pointer};
            memcpy(data.args, calls[i].arguments, sizeof data.args);
            uint32_t action = run(steps, (size_t)count, &data) & SECCOMP_RET_ACTION_FULL;
            if (action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG &&
                !(action == SECCOMP_RET_ERRNO && calls[i].may_fail))
                *call = calls[i].name;
        }
    }
    return true;
}
