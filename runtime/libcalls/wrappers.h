/* Makes a module of wrappers. Heavy code, under the process lock. */
#ifndef FTRACE_LIBCALLS_WRAPPERS_H
#define FTRACE_LIBCALLS_WRAPPERS_H

#include "module.h"
#include "recording.h"

struct library_function {
    const char *symbol, *library;
    void **slot;
    /* If not 0, the importer's PLT is the function's address for every library too, and their calls
     * are told from its own by coming from here on. */
    uintptr_t guard_end;
    bool is_wanted;
    bool is_called, is_taken; /* by the importer's code: the second is of its address */
    bool is_missed;           /* some of those calls cannot be moved, so it has no true count */
    uintptr_t wrapper;        /* what wrappers_make() gives each that is wanted and called */
};

/* NULL if none needs a wrapper, or with a loss. */
struct module *wrappers_make(struct module *importer, struct library_function *functions,
                             size_t count);

/* Has the wrappers whose values the recording keeps call their observers. */
void wrappers_observe(const struct module *module, const struct recording *recording);

/* Whether an earlier recording has left a wrapper for that slot. */
bool wrappers_has(const struct module *importer, void *const *slot);

/* For thread_run(), without the lock: tells the sampler of a struct landing. */
void wrappers_log_landing(struct thread *thread, void *landing);
/* And, once for each recording, of all that earlier ones left. */
void wrappers_log_old_landings(struct thread *thread);

#endif
