/* The kernel restarts most calls that a stop interrupts. It leaves two kinds: those that fail with
 * EINTR, such as epoll_wait, and transfers that return the count so far. The first are given the
 * kernel's own code for "restart, unless a handler runs". For the second, the thread is made to
 * call again for the rest, and is then given its registers back, with the total. */
#include "sample/source/tracee.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "sample/source/family.h"
#include "sample/source/transfer.h"

enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, SYSCALL_BYTES = 2 };

struct transfer {
    struct user_regs_struct saved;
    bool is_in_call;
    struct transfer_rest rest;
};

const bool tracee_is_supported = true;

bool tracee_registers(const struct tracee *tracee, struct registers *registers)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tracee->tid, NULL, &r) != 0)
        return false;
    *registers = (struct registers){r.rip,
                                    {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                     r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip}};
    return (long)r.orig_rax < 0;
}

/* False if there is nothing left to transfer. */
static bool call_for_rest(const struct tracee *tracee)
{
    struct system_call call;
    if (tracee->must_leave || !transfer_next(&tracee->transfer->rest, &call))
        return false;
    struct user_regs_struct r = tracee->transfer->saved;
    r.rip -= SYSCALL_BYTES;
    r.orig_rax = -1ULL;
    r.rax = call.number;
    unsigned long long *arguments[] = {&r.rdi, &r.rsi, &r.rdx, &r.r10, &r.r8, &r.r9};
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        *arguments[i] = call.arguments[i];
    return ptrace(PTRACE_SETREGS, tracee->tid, NULL, &r) == 0;
}

/* True if it begins a transfer. */
static bool repair(struct tracee *tracee, bool is_signalled)
{
    struct user_regs_struct r;
    /* `syscall` leaves its end in rcx. The kernel may have moved rip since, to restart it. */
    if (ptrace(PTRACE_GETREGS, tracee->tid, NULL, &r) != 0 || (long)r.orig_rax < 0 ||
        r.rip != r.rcx)
        return false;
    /* The descriptor is closed whatever close() says. */
    if ((long)r.rax == -EINTR && r.orig_rax != SYS_close) {
        r.rax = (unsigned long long)-ERESTARTNOHAND;
        ptrace(PTRACE_SETREGS, tracee->tid, NULL, &r);
    }
    struct system_call call = {r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}};
    struct transfer transfer = {.saved = r};
    if ((long)r.rax <= 0 || is_signalled ||
        !transfer_begin(&transfer.rest, tracee->pid, tracee->tid, &call, r.rax))
        return false;
    tracee->transfer = memory_new(1, sizeof transfer);
    *tracee->transfer = transfer;
    return call_for_rest(tracee);
}

/* At the start or the end of one of our calls. True if the transfer goes on. */
static bool pass_call(struct tracee *tracee)
{
    struct transfer *transfer = tracee->transfer;
    struct user_regs_struct r;
    transfer->is_in_call = !transfer->is_in_call;
    if (transfer->is_in_call)
        return true;
    long result = ptrace(PTRACE_GETREGS, tracee->tid, NULL, &r) == 0 ? (long)r.rax : 0;
    if (result > 0)
        transfer->rest.done += (uint64_t)result;
    /* If a signal cut it short, the thread stops for that before it calls again. */
    return (result > 0 || result == -ERESTARTSYS || result == -EINTR) && call_for_rest(tracee);
}

static bool is_caught(const struct tracee *tracee, long signal)
{
    return signal && family_status(tracee->pid, tracee->tid, "SigCgt", 16) >> (signal - 1) & 1;
}

bool tracee_resume(struct tracee *tracee, const siginfo_t *stop)
{
    if (stop->si_code >> 8 == PTRACE_EVENT_EXEC)
        return ptrace(PTRACE_DETACH, tracee->tid, NULL, NULL) == 0;
    bool is_at_call = stop->si_code == (SIGTRAP | 0x80) && stop->si_signo == SIGTRAP;
    bool is_event = stop->si_code >> 8 == PTRACE_EVENT_STOP;
    long signal = is_event || is_at_call ? 0 : stop->si_signo;
    /* Whether the program would have been interrupted without us. */
    bool is_signalled = is_event ? stop->si_signo != SIGTRAP : is_caught(tracee, signal);
    bool goes_on = !tracee->transfer ? repair(tracee, is_signalled)
                   : is_at_call      ? pass_call(tracee)
                                     : !is_signalled && !tracee->must_leave;
    if (!goes_on && tracee->transfer) {
        tracee->transfer->saved.rax = tracee->transfer->rest.done;
        ptrace(PTRACE_SETREGS, tracee->tid, NULL, &tracee->transfer->saved);
    }
    return ptrace(goes_on ? PTRACE_SYSCALL : PTRACE_DETACH, tracee->tid, NULL, signal) == 0 &&
           !goes_on;
}
