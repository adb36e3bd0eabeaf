/* What happens when a function in interposed.h is called. */
#include "interposers.h"

#include <unistd.h>

#include "heirs.h"
#include "jumps.h"
#include "launches.h"
#include "libcalls.h"
#include "memory_lock.h"
#include "os.h"
#include "real.h"
#include "reaping.h"
#include "stub_frames.h"

#define X(name, kind) KIND_##kind,
static const enum interposed_kind kinds[] = {INTERPOSED(X)};

void interposers_init(void)
{
    real_init();
    launches_init();
}

/* execle() has it after the null pointer that ends its list. */
static char *const *listed_environment(void *const *arguments, void *const *stack)
{
    bool was_null = false;
    for (size_t i = 1;; i++) {
        void *argument =
            i < LINUX_ARGUMENT_REGISTERS ? arguments[i] : stack[i - LINUX_ARGUMENT_REGISTERS];
        if (was_null)
            return argument;
        was_null = !argument;
    }
}

void *interposed_call(unsigned which, void *const *arguments, void *const *stack, void *caller)
{
    void *real = real_function(which, caller);
    enum interposed_kind kind = kinds[which];
    void *for_heirs = kind >= KIND_EXEC && kind <= KIND_SHELL ? heirs_stand_in(which) : NULL;
    if (for_heirs)
        return for_heirs;
    switch (kind) {
    case KIND_FIND_FRAME: {
        void *finder = stub_frames_cover(arguments[0]) ? (void *)stub_frames_find
                                                       : libcalls_frame_finder(arguments[0]);
        return finder ? finder : real;
    }
    case KIND_LOCK:
        return memory_lock_is_ours() || !real ? (void *)memory_lock_all : real;
    case KIND_WAIT:
        return reaping_stand_in(which);
    case KIND_EXEC:
    case KIND_EXEC_P:
        launches_check(arguments[0], kind == KIND_EXEC_P, environ);
        break;
    case KIND_EXEC_E:
    case KIND_EXEC_PE:
        launches_check(arguments[0], kind == KIND_EXEC_PE, arguments[2]);
        break;
    case KIND_EXEC_LE:
        launches_check(arguments[0], false, listed_environment(arguments, stack));
        break;
    case KIND_SPAWN:
    case KIND_SPAWN_P:
        launches_check(arguments[1], kind == KIND_SPAWN_P, arguments[5]);
        break;
    case KIND_SHELL:
        launches_check("/bin/sh", false, environ);
        break;
    default:
        jumps_note(kind, real, arguments, (uintptr_t)stack);
    }
    return real;
}
