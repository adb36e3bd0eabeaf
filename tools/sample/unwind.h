/* Steps from a frame to its caller's, in a copy of a thread's stack. */
#ifndef FTRACE_SAMPLE_UNWIND_H
#define FTRACE_SAMPLE_UNWIND_H

#include "sample/source/source.h"

/* How to do so at one address. It needs nothing of its file once it is made, and free() frees it.
 */
struct unwind_rule;
/* For code that has pushed nothing. */
struct unwind_rule *unwind_rule_at_entry(void);
/* For the return from a signal handler, with the registers saved at this offset. */
struct unwind_rule *unwind_rule_of_signal(unsigned offset);

struct unwind_cursor {
    const struct thread_state *state;
    struct registers registers;
    bool is_at_return; /* the pc follows a call, and did not itself stop there */
};

enum unwind_step { UNWIND_STEPPED, UNWIND_OUTERMOST, UNWIND_LOST };

/* With no rule, it follows the frame pointer. */
enum unwind_step unwind_step(struct unwind_cursor *cursor, const struct unwind_rule *rule);
/* False if the copy does not hold it. */
bool unwind_read(const struct thread_state *state, uint64_t address, uint64_t *word);

#endif
