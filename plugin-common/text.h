/* New strings, for the caller to free. Running out of memory ends the compiler. */
#ifndef FTRACE_PLUGIN_TEXT_H
#define FTRACE_PLUGIN_TEXT_H

/* Not libiberty's xasprintf(), which misreads %zu and %1$s. */
char *ftrace_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `text` as an assembler string, quotes included. */
char *ftrace_quoted(const char *text);

#endif
