/* Parses a command line by the tables of option.h. */
#ifndef FTRACE_CLI_OPTIONS_H
#define FTRACE_CLI_OPTIONS_H

#include "cli/option.h"

struct command;

/* Stores the options of `argv`, whose first word is the command's name, and returns the other
 * words. Exits after --help, and on bad usage. */
text_list options_parse(const struct command *command, int argc, char **argv);
/* Reads the value into the option's target. Returns NULL, or what the value should have been. */
const char *options_store(const struct cli_option *option, const char *value);

#endif
