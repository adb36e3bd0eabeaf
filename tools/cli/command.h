/* A command is one file that defines a `struct command`, and one row in main.c. */
#ifndef FTRACE_CLI_COMMAND_H
#define FTRACE_CLI_COMMAND_H

#include "cli/option.h"
#include "present/message.h"

/* clang-format off */
#define OUTPUT_OPTIONS(formats)                                                                \
    {"format", 0, OPTION_CHOICE, &output_format, formats, "How to print (default: text)"},     \
    {"full-names", 0, OPTION_FLAG, &output_full_names, NULL, "Do not shorten long names in text"}
/* clang-format on */
#define OUTPUT_FORMAT_OPTION OUTPUT_OPTIONS("text|json|csv")

struct command {
    const char *name;
    const char *operands;        /* for the usage line, such as "[FILE...]" */
    const char *summary;         /* one line, without a full stop */
    const char *description;     /* for --help: lines of up to 80 columns, each with its newline */
    void (*describe_more)(void); /* prints what follows that. May be NULL */
    const struct cli_option *options;
    bool takes_selectors; /* they are stored in input_selectors */
    /* Its first operand ends the options, and its own failures exit with 125. */
    bool runs_a_program;
    /* `operands` has a NULL after its last word. Returns the exit status. */
    int (*run)(text_list operands);
};

#endif
