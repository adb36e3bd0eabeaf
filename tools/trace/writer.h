/* Writes a trace file, block by block. In a ring it keeps the newest events in memory instead, and
 * writes them when asked. After a failed write it drops everything, and says why at the end.
 *
 * While the thread that opened it only pulses, any others may at once add blocks and problems, hold
 * the ring, and read its functions and clocks. Each compresses its own blocks. */
#ifndef FTRACE_TRACE_WRITER_H
#define FTRACE_TRACE_WRITER_H

#include <stdio.h>

#include "base/error.h"
#include "trace/compressor.h"
#include "trace/ending.h"
#include "trace/function_table.h"

struct writer_start {
    char *const *command; /* ends with NULL */
    const char *host, *platform;
    struct trace_rank rank;
    uint64_t unix_ns, tick, ns;
    enum trace_clock clock;
    bool counts_only, regions_only;
    uint64_t ring_bytes; /* 0 for no ring */
    double budget;       /* the share of time that timing may cost; 0 for no limit */
};

struct writer_end {
    bool has_exit_status;
    int exit_status;           /* negative: killed by that signal */
    uint64_t resolution_ticks; /* 0 if unknown */
    uint64_t error_ticks, worst_error_ticks;
    /* For a snapshot, which alone gets the sentence and the blocks. Each may be NULL. */
    const char *note;
    void (*add_last_blocks)(void *context);
    void *context;
};

struct writer_totals {
    uint64_t calls, bytes; /* in the file, or in the ring */
    bool has_dropped;      /* the ring has let blocks go */
    int failure;           /* the errno of the first failed write */
    uint64_t ring_bytes;   /* in use */
};

struct writer *writer_open(FILE *file, const struct writer_start *start);
/* Has `pulse` called often while a block is compressed, at some cost in size. It returns false if
 * it came too late. */
void writer_set_pulse(struct writer *writer, bool (*pulse)(void *context), void *context);
/* Calls the pulse, on the thread that opened the writer. False if there is none. */
bool writer_pulse(const struct writer *writer);
/* Stamps later blocks with this reading of both clocks. */
void writer_set_clocks(struct writer *writer, uint64_t tick, uint64_t ns);
/* The tick of the latest such reading. */
uint64_t writer_tick(const struct writer *writer);
/* By the first reading and the latest; 0 until they differ. */
uint64_t writer_ticks_to_ns(const struct writer *writer, uint64_t ticks);
bool writer_is_ring(const struct writer *writer);
/* A ring that is held lets nothing go, and outgrows its size. */
void writer_hold_ring(struct writer *writer, bool is_held);

/* The function's number in the file. */
uint32_t writer_function(struct writer *writer, const struct trace_function *function);
const struct function_table *writer_functions(const struct writer *writer);

/* Logs that a process counts a function, or times it, from `tick` on. `flags` are format.h's. */
void writer_policy(struct writer *writer, uint64_t tick, uint32_t pid, uint32_t function,
                   unsigned flags);

/* After the last block of the process with that serial. */
void writer_ending(struct writer *writer, uint32_t process, struct process_ending ending);

/* Each takes a sentence, and ignores one that it has had before. A problem makes the trace
 * incomplete. */
void writer_problem(struct writer *writer, const char *sentence);
void writer_note(struct writer *writer, const char *sentence);
/* The problems that it was given, by index; NULL past the last. */
const char *writer_problem_at(const struct writer *writer, size_t index);

struct writer_totals writer_totals(const struct writer *writer);

/* Writes a whole trace of the blocks so far to another file. Outside a ring this reads them back
 * from `so_far`, a second stream on the writer's file. Returns 0 or an errno. */
int writer_snapshot(struct writer *writer, FILE *so_far, FILE *snapshot,
                    const struct writer_end *end);
/* A slice is a whole trace of what a ring takes in between these two calls, even if the ring lets
 * it go. The second returns 0 or an errno. */
void writer_begin_slice(struct writer *writer, FILE *slice);
int writer_end_slice(struct writer *writer, const struct writer_end *end);
/* Ends the file, which the caller then closes, and frees the writer. */
struct writer_totals writer_close(struct writer *writer, const struct writer_end *end);

/* For this folder and the ingest: a block whose body is the parts, each compressed apart. */
void writer_block(struct writer *writer, uint32_t type, const struct bytes *head,
                  const struct writer_part *parts, size_t count, uint64_t calls);
/* One that a ring spares while it is among the last of the thread with that serial. */
void writer_thread_block(struct writer *writer, uint64_t thread, uint32_t type,
                         const struct bytes *head, const struct writer_part *parts, size_t count,
                         uint64_t calls);
void writer_end_thread(struct writer *writer, uint64_t thread);
/* The most events that a block should hold. */
size_t writer_block_events(const struct writer *writer);

#endif
