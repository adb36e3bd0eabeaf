/* A sampled stack: unwound into machine frames at once, and turned into functions later, when a JIT
 * has named its code. */
#ifndef FTRACE_SAMPLE_STACK_H
#define FTRACE_SAMPLE_STACK_H

#include "sample/code/modules.h"
#include "sample/ranges.h"
#include "trace/sample.h"

/* It has no padding, so frames can be compared as bytes. */
struct machine_frame {
    uint64_t address; /* within the instruction that runs */
    uint64_t mapped_tick;
    const struct spot *spot;     /* NULL if its file does not describe it */
    const struct module *module; /* or NULL */
    uint64_t called_as;          /* 1 + the library function whose call it serves, or 0 */
};

/* Outermost first. Zero is empty. */
struct machine_stack {
    ARRAY(struct machine_frame) frames;
    bool is_cut, is_in_runtime;
};

/* What lies where in a process. */
struct address_space {
    struct ranges mappings; /* all that is executable; with no module if it is no file's */
    struct ranges stubs;    /* the code that the runtime generated */
    /* For --libcalls: the runtime's landings, whose `origin` is the return address that each stands
     * for, and the calls that end at those. */
    struct ranges landings, library_calls;
};

/* Replaces what `stack` holds. The runtime's frames, and those that work for it, are left out. */
void stack_unwind(struct machine_stack *stack, const struct thread_state *state,
                  const struct address_space *space, struct modules *modules);

struct frame_tops {
    uint64_t *items;
    size_t count, capacity;
};

/* Likewise, but innermost first, with none left out, and with the address above each in `tops`. */
void stack_walk(struct machine_stack *stack, struct frame_tops *tops,
                const struct thread_state *state, const struct address_space *space,
                struct modules *modules);

struct source_stack {
    ARRAY(struct sample_frame) frames;
};

/* Fills in the sample's frames, which `room` holds, and its line. `generated` is the JIT's code.
 * Unless `force` is set, returns false if a frame has no name yet. */
bool stack_name(const struct machine_stack *stack, const struct ranges *generated, bool force,
                struct writer *writer, struct source_stack *room, struct sample *sample);

#endif
