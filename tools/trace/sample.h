/* One look at a running thread: where it was, and how much CPU time that stands for. */
#ifndef FTRACE_TRACE_SAMPLE_H
#define FTRACE_TRACE_SAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLE_DEPTH_LIMIT 4096
#define SAMPLE_WEIGHT_LIMIT 1000000000

struct sample_frame {
    uint32_t function; /* native, as in events, or FUNCTION_SAMPLED */
};

struct sample {
    uint64_t tick;
    uint32_t weight_ns; /* of CPU time in user space */
    /* The source line of the innermost frame; "" and 0 without debug information. */
    uint32_t line;
    const char *file;
    const struct sample_frame *frames; /* outermost first */
    size_t depth;                      /* 0 only with `is_in_runtime` */
    bool is_cut;                       /* the outer end is missing */
    bool is_in_runtime;                /* the time is ftrace's own; `frames` are what called it */
};

/* docs/format.md describes the body. In format 1 it has no stacks, and its first byte is 0. */
enum { SAMPLE_BODY_HAS_STACKS = 1 };
enum { SAMPLE_IS_CUT = 1, SAMPLE_IS_IN_RUNTIME = 2 };
#define SAMPLE_BODY_LIMIT (1 << 20)

#endif
