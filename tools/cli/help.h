#ifndef FTRACE_CLI_HELP_H
#define FTRACE_CLI_HELP_H

#include "cli/command.h"

void help_print(const struct command *command);

#endif
