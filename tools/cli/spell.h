/* Writes a command line that a shell reads back. Each word is added with a space before it. */
#ifndef FTRACE_CLI_SPELL_H
#define FTRACE_CLI_SPELL_H

#include "base/bytes.h"
#include "cli/options.h"

/* In printable text: a word with other bytes takes the $'\xNN' form. */
void spell_word(struct bytes *line, const char *text);
/* A selector as it was given, or nothing if it has its default. */
void spell_option(struct bytes *line, const struct cli_option *option);

#endif
