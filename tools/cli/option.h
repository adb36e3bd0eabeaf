/* Command-line options, described by tables that drive both parsing and --help. */
#ifndef FTRACE_CLI_OPTION_H
#define FTRACE_CLI_OPTION_H

#include "analysis/selection.h"

/* What an option's value looks like, and the type of its target. */
enum option_type {
    OPTION_FLAG,     /* bool; takes no value */
    OPTION_TEXT,     /* const char * */
    OPTION_LIST,     /* text_list; may be repeated */
    OPTION_GLOBS,    /* text_list, from "=a,b"; without that it adds "*", and takes no value */
    OPTION_CHOICE,   /* int: the index of the word in `value`, which reads "a|b|c". See below */
    OPTION_NUMBER,   /* uint64_t */
    OPTION_DURATION, /* uint64_t nanoseconds, from "1.5ms" */
    OPTION_SIZE,     /* uint64_t bytes, from "64M" */
    OPTION_PERCENT,  /* double, from "5" or "5%" */
};

/* A table ends with a row of zeros. A target keeps its initial value if the option is absent. */
struct cli_option {
    const char *name;
    char letter; /* or 0 */
    enum option_type type;
    void *target;
    const char *value; /* how --help names the value; NULL for a flag */
    const char *help;  /* NULL for another spelling, which --help leaves out */
};

/* The command whose options were parsed. */
extern const char *options_command;

/* A choice such as "arg:NAME" takes any text after its colon, which goes here. */
extern const char *options_choice_name;

/* Exits, with a pointer to the --help of the command that was parsed. */
__attribute__((noreturn, format(printf, 1, 2))) void options_reject(const char *format, ...);

#endif
