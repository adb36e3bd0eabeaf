/* Tail calls that stay tail calls. An exit site after one would make it an ordinary call, and a
 * program that loops by tail calls would overflow its stack. Once inlining is over, a back end
 * turns `call; EXIT; return` into
 *
 *     if (!__ftrace_state.on || the instruction at the return address is the mark) {
 *         TAIL; jump to the callee;
 *     } else {
 *         call; the mark; UNWIND; EXIT; return;
 *     }
 *
 * So while recording, the first call of a *chain* is an ordinary one, and the rest jump. Their
 * frames stay open, with their callees above them, until the first one returns and UNWIND closes
 * them. That holds whether or not the callees are traced, and whether or not the compiler does make
 * a jump. A mark that does not directly follow its call costs stack, and never a wrong event.
 *
 * By default this is done in each function that is on a cycle of tail calls, where an indirect call
 * is taken to reach every function of its signature. */
#ifndef FTRACE_PLUGIN_CHAINS_H
#define FTRACE_PLUGIN_CHAINS_H

#include "assembly.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The mark, as a volatile asm statement, for the caller to free. No two are alike, so none are
 * merged. */
char *ftrace_chain_mark_text(const struct ftrace_target *target);
bool ftrace_is_chain_mark(const char *text);

#ifdef __cplusplus
}
#endif

#endif
