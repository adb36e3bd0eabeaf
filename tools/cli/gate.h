/* What `check` and `diff` share as gates of a CI job: a run that cannot show a fault must not pass.
 */
#ifndef FTRACE_CLI_GATE_H
#define FTRACE_CLI_GATE_H

#include "cli/command.h"
#include "present/output.h"

extern bool gate_requires_success;

/* clang-format off */
#define GATE_OPTIONS                                                                        \
    {"require-success", 0, OPTION_FLAG, &gate_requires_success, NULL,                       \
     "Exit 2 unless the recorded program exited with status 0"},                            \
    OUTPUT_OPTIONS("text|json|csv|junit|markdown")
/* clang-format on */

/* Names the report, as in "ftrace check". From here on, JUnit and Markdown output also says why the
 * command gave up, so that a CI server does not show an empty report. */
void gate_begin(const char *name);

/* Exits if the trace is incomplete or has no calls, or if --require-success refuses its run. Warns
 * of a run that died of a signal. Call it after the replay, which may find damage. */
void gate_need_sound(struct selection *selection);

#endif
