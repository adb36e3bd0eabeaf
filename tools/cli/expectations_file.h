/* A text file with one expectation a line. Blank lines, and lines that start with "#", are kept. */
#ifndef FTRACE_CLI_EXPECTATIONS_FILE_H
#define FTRACE_CLI_EXPECTATIONS_FILE_H

#include "analysis/counts.h"
#include "analysis/expectation.h"

struct check {
    struct expectation expectation;
    const char *path; /* NULL if it came from the command line */
    size_t line;
    size_t offset; /* of its line in the file */
    uint64_t actual;
    bool is_renamed; /* its subject is no longer as the file has it */
};

typedef ARRAY(struct check) check_list;

/* Adds the file's expectations to `checks`, and returns its text, which the caller frees. Exits if
 * it cannot be read or has a bad line. */
char *expectations_read(const char *path, check_list *checks);

/* Gives the file's subjects the names that their functions seem to have now, and says so. Exits if
 * a lambda seems to be gone. */
void expectations_rebind(const char *path, const struct counts *counts, check_list *checks);

/* Gives each "==" of the file, read as `text`, its actual count, and each renamed subject its
 * new name. It changes nothing else. Returns how many lines differed. */
size_t expectations_update(const char *path, const char *text, check_list *checks);

/* Writes the count of every shown function that was called, and with `edges` of every edge between
 * two of them. Returns how many. Exits rather than replace a file of another kind. */
size_t expectations_write(const char *path, struct counts *counts, bool edges);

#endif
