/* A file that is written beside another, and then takes its place all at once. Heavy code. */
#ifndef FTRACE_DRAFT_H
#define FTRACE_DRAFT_H

#include <stdbool.h>
#include <sys/stat.h>

struct draft {
    long file;
    struct draft_paths *paths;
};

/* Returns 0 or an errno. */
int draft_open(struct draft *draft, const char *path);
/* For an open file, wherever links have led. The draft gets its owner and its mode. */
bool draft_open_beside(struct draft *draft, long file, const struct stat *status);
/* Puts it in place, or else removes it. Returns 0 or an errno. */
int draft_close(struct draft *draft, bool is_wanted);

/* Writes a terminated number, and returns its end. */
char *draft_put_number(char *to, unsigned long number);

#endif
