/* A command is one file that defines a `struct command`, and one row in main.c. */
#ifndef FTRACE_CLI_COMMAND_H
#define FTRACE_CLI_COMMAND_H

#include "cli/options.h"

enum { STATUS_OK, STATUS_CHECK_FAILED, STATUS_BAD_INPUT, STATUS_RECORDER_FAILED = 125 };

struct command {
    const char *name;
    const char *operands;    /* for the usage line, such as "[FILE...]" */
    const char *summary;     /* one line, without a full stop */
    const char *description; /* for --help: lines of up to 80 columns, each with its newline */
    const struct cli_option *options;
    bool takes_selectors; /* they are stored in input_selectors */
    /* Its first operand ends the options, and its own failures exit with 125. */
    bool runs_a_program;
    /* `operands` has a NULL after its last word. Returns the exit status. */
    int (*run)(text_list operands);
};

extern const struct command flags_command, record_command, report_command, graph_command,
    tree_command, replay_command, slowest_command, check_command, diff_command, export_command,
    view_command, info_command;

#endif
