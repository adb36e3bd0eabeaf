#include "record/attach/errand.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "record/attach/remote.h"
#include "record/attach/x86_64/errand_layout.h"

/* The kernel's own results, which it turns into a restart or EINTR before the program sees them. */
enum { ERESTARTSYS = 512, ERESTARTNOINTR, ERESTARTNOHAND, ERESTART_RESTARTBLOCK = 516 };
enum { SYSCALL_BYTES = 2, LONG_MODE_SEGMENT = 0x33, TRAP_FLAG = 0x100 };

struct block {
    uint64_t token, errno_location, mask, held, interrupters, sparing_flag, ended_rax, ended_rip;
    struct system_call rest;
    uint64_t scratch[8], registers;
    uint8_t script[SCRIPT_BYTES], state[ERRAND_STATE_BYTES];
};

struct popped {
    uint64_t rax, others[14], flags, rip;
};

_Static_assert(offsetof(struct block, errno_location) == ERRAND_ERRNO_LOCATION &&
                   offsetof(struct block, mask) == ERRAND_MASK &&
                   offsetof(struct block, held) == ERRAND_HELD &&
                   offsetof(struct block, interrupters) == ERRAND_INTERRUPTERS &&
                   offsetof(struct block, sparing_flag) == ERRAND_SPARING_FLAG &&
                   offsetof(struct block, ended_rax) == ERRAND_ENDED_RAX &&
                   offsetof(struct block, ended_rip) == ERRAND_ENDED_RIP &&
                   offsetof(struct block, rest) == ERRAND_REST &&
                   offsetof(struct block, scratch) == ERRAND_SCRATCH &&
                   offsetof(struct block, registers) == ERRAND_REGISTERS &&
                   offsetof(struct block, script) == ERRAND_SCRIPT &&
                   offsetof(struct block, state) == ERRAND_STATE && ERRAND_STATE % 64 == 0 &&
                   offsetof(struct popped, rip) == ERRAND_POPPED_RIP,
               "errand_layout.h is out of step");

const bool errand_is_supported = true;

static uint64_t popped_address(uint64_t stack)
{
    return stack - ERRAND_RED_ZONE - sizeof(struct popped);
}

static uint64_t block_address(uint64_t stack)
{
    return (popped_address(stack) - sizeof(struct block)) / 64 * 64;
}

uint64_t errand_script_address(uint64_t stack)
{
    return block_address(stack) + ERRAND_SCRIPT;
}

/* How the thread is to go on. */
struct comeback {
    struct user_regs_struct registers;
    struct system_call call, rest;
    bool is_waiting;
    uint64_t sparing_flag, ended_rax, ended_rip;
};

/* False for a transfer that would need several more calls. */
static bool plan_transfer(uint32_t pid, uint32_t tid, struct comeback *comeback)
{
    struct transfer_rest rest;
    if (!transfer_begin(&rest, pid, tid, &comeback->call, comeback->registers.rax))
        return true;
    transfer_next(&rest, &comeback->rest);
    comeback->is_waiting = true;
    return transfer_is_last(&rest);
}

static bool plan_comeback(uint32_t pid, uint32_t tid, struct comeback *comeback)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, tid, NULL, &r) != 0 || r.cs != LONG_MODE_SEGMENT ||
        r.eflags & TRAP_FLAG)
        return false;
    *comeback = (struct comeback){r,
                                  {r.orig_rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}},
                                  {.number = UINT64_MAX},
                                  .ended_rax = r.rax,
                                  .ended_rip = r.rip};
    /* `syscall` leaves its end in rcx. The kernel may have moved rip since, to restart it. */
    if ((long)r.orig_rax < 0)
        return true;
    long result = (long)r.rax;
    if (r.rip != r.rcx || result == -ERESTARTNOINTR)
        return false;
    if (result > 0)
        return plan_transfer(pid, tid, comeback);
    /* The descriptor is closed whatever close() says. */
    comeback->is_waiting = result == -ERESTARTSYS || result == -ERESTARTNOHAND ||
                           result == -ERESTART_RESTARTBLOCK ||
                           (result == -EINTR && r.orig_rax != SYS_close);
    if (comeback->is_waiting) {
        comeback->registers.rip -= SYSCALL_BYTES;
        comeback->registers.rax =
            result == -ERESTART_RESTARTBLOCK ? SYS_restart_syscall : r.orig_rax;
        comeback->sparing_flag = result == -ERESTARTSYS ? SA_RESTART : 0;
        comeback->ended_rax = (uint64_t)-EINTR;
    }
    return true;
}

bool errand_look(uint32_t pid, uint32_t tid, struct errand_pose *pose)
{
    struct comeback comeback;
    if (!__builtin_cpu_supports("xsave") || !plan_comeback(pid, tid, &comeback))
        return false;
    *pose = (struct errand_pose){comeback.ended_rip, comeback.registers.rsp, comeback.is_waiting,
                                 comeback.call};
    return true;
}

/* A fault cannot wait, and nor can glibc's signal for setuid(): its sender holds a lock. */
static uint64_t patient_signals(void)
{
    static const int urgent[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, 33};
    uint64_t mask = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(urgent); i++)
        mask &= ~((uint64_t)1 << (urgent[i] - 1));
    return mask;
}

bool errand_send(struct errand *errand, const struct script *script)
{
    struct comeback back;
    uint64_t mask;
    if (!plan_comeback(errand->pid, errand->tid, &back) ||
        ptrace(PTRACE_GETSIGMASK, errand->tid, sizeof mask, &mask) != 0)
        return false;
    struct user_regs_struct r = back.registers;
    struct popped popped = {r.rax,
                            {r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.r8, r.r9, r.r10, r.r11,
                             r.r12, r.r13, r.r14, r.r15},
                            r.eflags,
                            r.rip};
    struct block block = {errand->token,
                          errand->errno_location,
                          mask,
                          mask | patient_signals(),
                          back.is_waiting ? ~mask : 0,
                          back.sparing_flag,
                          back.ended_rax,
                          back.ended_rip,
                          back.rest,
                          .registers = popped_address(r.rsp)};
    memcpy(block.script, script->bytes, sizeof block.script);
    r.rsp = block_address(r.rsp);
    r.rip = errand->code;
    r.orig_rax = -1ULL; /* or the kernel would restart the call at our address */
    errand->token_address = r.rsp + ERRAND_TOKEN;
    if (!remote_claim_stack(errand->tid, r.rsp) ||
        !remote_write(errand->tid, r.rsp, &block, sizeof block) ||
        !remote_write(errand->tid, block.registers, &popped, sizeof popped) ||
        ptrace(PTRACE_SETREGS, errand->tid, NULL, &r) != 0)
        return false;
    /* The code does this too, but a handler might run before it. */
    ptrace(PTRACE_SETSIGMASK, errand->tid, sizeof block.held, &block.held);
    return true;
}
