/* Where samples come from: perf_event_open or, where that is refused, ptrace. Either runs on a
 * thread of its own, so that reading a large program's symbols loses none. */
#ifndef FTRACE_SAMPLE_SOURCE_SOURCE_H
#define FTRACE_SAMPLE_SOURCE_SOURCE_H

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"
#include "sample/machine.h"

/* The most of a stack that is copied. */
enum { SOURCE_STACK_BYTES = 32 << 10 };

struct thread_state {
    struct registers registers;
    size_t size;
    uint8_t stack[]; /* from the stack pointer up */
};

/* It owns `text`, `state` and `file`. */
struct report {
    enum {
        REPORT_SAMPLED,
        REPORT_MAPPED, /* executable memory */
        REPORT_FORKED,
        REPORT_EXECED,
        REPORT_RENAMED,
        REPORT_EXITED,
        REPORT_NOTE, /* a sentence on what the samples lack */
    } what;
    uint32_t pid, tid;
    uint32_t parent_pid, parent_tid; /* FORKED */
    uint32_t weight_ns;              /* SAMPLED */
    uint64_t ns;                     /* CLOCK_MONOTONIC */
    uint64_t address, size, offset;  /* MAPPED */
    char *text;                      /* a path, a name or a sentence */
    struct thread_state *state;      /* SAMPLED */
    char *file;                      /* MAPPED: a path by which we reach it, if not `text` */
};

void report_free(const struct report *report);

/* Samples `pid` from when it next calls exec, and its descendants; or with 0, nothing yet. NULL if
 * the kernel refuses. */
struct source *source_open(pid_t pid, struct error *error);
/* Call it once the exec is done. */
void source_start(struct source *source);
/* For one that was opened with 0: samples a running process too, and its later descendants. */
void source_add(struct source *source, pid_t pid);
/* Waits until all that has happened so far has arrived. */
void source_hurry(struct source *source);
/* Hands over what has arrived, in no order. */
void source_take(struct source *source, void (*take)(void *context, const struct report *report),
                 void *context);
void source_close(struct source *source);

/* The rest is for this folder. */
struct source_kind {
    /* NULL, with errno set, if the kernel refuses. */
    void *(*open)(struct source *source, pid_t pid);
    /* Waits a few milliseconds at most, and posts what happened up to then. */
    void (*collect)(void *self);
    /* On the thread that collected, if one did. */
    void (*close)(void *self);
    /* On that thread too. NULL if it cannot be opened with 0. */
    void (*add)(void *self, pid_t pid);
};
extern const struct source_kind source_perf, source_ptrace;
/* Opens the best kind that the system allows, and returns its `self`; or NULL. */
void *source_choose(struct source *source, pid_t pid, const struct source_kind **kind,
                    struct error *error);

void source_post(struct source *source, const struct report *report);
/* Posts a constant sentence, unless it has been. */
void source_note(struct source *source, const char *sentence);
uint64_t source_now_ns(void);

#endif
