/* Opens the traces that a command names, and applies the selectors to them. */
#ifndef FTRACE_CLI_INPUT_H
#define FTRACE_CLI_INPUT_H

#include "cli/option.h"

#define DEFAULT_TRACE "trace.ftrace"

extern struct selectors input_selectors;
extern const struct cli_option input_selector_options[];

/* The files that a command reads: those named, or else trace.ftrace, or else its ranks' files. The
 * list is not the caller's to free. */
text_list input_paths(const char *const *paths, size_t count);

/* Opens and merges those. Long replays of the result show a
 * progress bar. Exits on bad input. */
struct selection input_open(const char *const *paths, size_t count, enum selection_use use);

/* As input_open(), in its two steps. */
struct trace *input_open_trace(const char *const *paths, size_t count);
bool input_select(struct selection *selection, struct trace *trace, enum selection_use use,
                  struct error *error);

/* Whether any is given that can leave a call out. */
bool input_has_selectors(void);
/* Exits if nothing was `found` and a selector may be the cause. */
void input_need_match(bool found);

/* Exits if the trace holds only counts, saying that `what` ("a timeline") needs more. */
void input_need_events(const struct selection *selection, const char *what);

/* Warns on standard error of all that is missing from the trace, and frees both. */
void input_close(struct selection *selection);

#endif
