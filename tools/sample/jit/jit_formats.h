/* The two files in which JITs name their code for Linux perf. Neither parser trusts its input, and
 * both take a file in pieces, as it grows. */
#ifndef FTRACE_SAMPLE_JIT_FORMATS_H
#define FTRACE_SAMPLE_JIT_FORMATS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A longer name is cut short. */
#define JIT_NAME_LIMIT 4096
/* Given this many bytes, a parser always takes some. */
#define JIT_PIECE_BYTES (64 << 10)

struct jit_entry {
    uint64_t address, size; /* neither empty nor wrapping around */
    const char *name;       /* not empty, and valid during the callback. NULL for a move */
    uint64_t old_address;   /* for a move */
    uint64_t time;          /* jitdump only */
    uint32_t pid;           /* jitdump: whose code it is; 0 for the process that began the file */
};

/* Set `take` and `context`, and zero the rest. */
struct jit_parser {
    void (*take)(void *context, const struct jit_entry *entry);
    void *context;
    const char *fault; /* what was first found wrong, as a clause */
    bool has_given_up; /* nothing after the fault can be read */
    bool has_begun;
    bool is_in_long_line; /* perf map */
    uint64_t skip;        /* jitdump: what remains of the last record */
    uint32_t pid;         /* jitdump: of the process that began it */
    uint64_t latest_time; /* jitdump */
    bool counts_cycles;   /* jitdump: times are the cycle counter's, not CLOCK_MONOTONIC */
};

/* Returns how many bytes it is done with: offer the rest again with what follows them. `is_end`
 * says that nothing will. */
typedef size_t jit_parse(struct jit_parser *parser, const uint8_t *bytes, size_t size, bool is_end);

jit_parse perf_map_parse, jitdump_parse;

#endif
