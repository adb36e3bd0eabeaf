/* What a format is, and what it is asked to write. */
#ifndef FTRACE_EXPORT_JOB_H
#define FTRACE_EXPORT_JOB_H

#include <stdio.h>

#include "analysis/selection.h"

struct export_job {
    const struct selection *selection;
    FILE *out;           /* the caller checks it for errors */
    const char *path;    /* for an archive, which has no `out` */
    const char *program; /* gmon: the binary that gprof will be given. NULL for the recorded one */
    uint64_t nodes;      /* dot: how many functions to draw. 0 for all */
    bool by_calls;       /* folded: weigh by calls instead of time */
    bool fold_recursion; /* folded and pprof */
    /* Is told of what the file leaves out, or its viewer will, before any of it is written. */
    __attribute__((format(printf, 1, 2))) void (*warn)(const char *format, ...);
};

struct export_format {
    const char *name;
    const char *summary; /* for --help */
    const char *ending;  /* of a file's name, which implies the format. May be NULL */
    bool binary;
    bool is_archive;   /* it is several files, which `write` makes by itself */
    bool takes_counts; /* it can hold a count-mode trace */
    /* A timeline format has the most calls, and the deepest stack, that its viewer opens. */
    const char *viewer;
    uint64_t max_calls;
    uint32_t max_depth; /* 0 for no limit */
    bool (*write)(const struct export_job *job, struct error *error);
};

#endif
