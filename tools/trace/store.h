/* Where an open trace's events are: the index that opening builds and the replay reads. */
#ifndef FTRACE_TRACE_STORE_H
#define FTRACE_TRACE_STORE_H

#include <pthread.h>
#include <stdio.h>
#include <zstd.h>

#include "trace/format.h"
#include "trace/function_table.h"

struct stored_file {
    FILE *converted;           /* a raw file's blocks; other files are opened for each read */
    ARRAY(uint32_t) functions; /* from the file's numbers to the trace's */
    uint64_t start_tick;
    uint64_t tick_ns;     /* nanoseconds in a tick, times 2^32 */
    uint64_t serial_base; /* added to its blocks' serials, to keep call ids apart */
};

/* A block's body on disk. */
struct stored_body {
    uint64_t offset, hash;
    uint32_t size, file;
};

struct sample_block {
    struct stored_body body;
    struct samples_head head;
};

/* One thread's, in order. */
struct sample_list {
    ARRAY(struct sample_block) blocks;
};

struct stored_block {
    struct stored_body body;
    uint32_t thread;
    struct events_head head;
    uint64_t start_ns, end_ns;
    const struct sample_list *samples; /* its thread's, or NULL */
    uint64_t late_ticks; /* the end of `head.ticks`, added for samples after the last event */
    bool is_empty;       /* not in the file: it holds samples where there are no events */
};

struct stored_counts {
    struct stored_body body;
    uint32_t thread;
    struct counts_head head;
};

struct trace_store {
    ARRAY(struct stored_file) files;
    ARRAY(struct stored_block) blocks; /* by thread, then time. No thread's first is chained */
    ARRAY(struct stored_counts) counts;
    ARRAY(struct sample_list *) sample_lists;
    struct function_table table;
    struct value_index *values; /* or NULL */
    pthread_mutex_t lock;       /* for `converted` streams, and for problems found by a replay */
};

/* One thread's means of reading bodies. Zero is ready for use. */
struct body_reader {
    ZSTD_DCtx *decompressor;
    struct bytes packed, plain;
    FILE *file;
    uint32_t file_index;
};

/* Each returns false, and marks the trace, if the body is damaged. The second fills `plain`. */
bool store_check_body(struct trace *trace, struct body_reader *reader,
                      const struct stored_body *body);
bool store_read_body(struct trace *trace, struct body_reader *reader,
                     const struct stored_body *body, uint64_t plain_size);
void body_reader_free(struct body_reader *reader);

void store_add_problem(struct trace *trace, uint32_t file, const char *sentence);
void store_add_damage(struct trace *trace, uint32_t file);

/* Saturates far beyond any real run, so that sums of a hostile file's times cannot wrap. */
static inline uint64_t store_ticks_to_ns(const struct stored_file *file, uint64_t ticks)
{
    unsigned __int128 ns = (unsigned __int128)ticks * file->tick_ns >> 32;
    return (uint64_t)MIN(ns, (unsigned __int128)1 << 60);
}

/* The time of a tick since the file's start. */
static inline uint64_t store_tick_time(const struct stored_file *file, uint64_t tick)
{
    return store_ticks_to_ns(file, MAX(tick, file->start_tick) - file->start_tick);
}

/* Reads a function's number in the file, and gives its index in the trace. */
static inline bool store_scan_function(const struct stored_file *file, struct scanner *scanner,
                                       uint32_t *function)
{
    uint64_t number = scan_number(scanner);
    if (scanner->failed || number >= file->functions.count)
        return false;
    *function = file->functions.items[number];
    return true;
}

/* Visits the block's rows that are not 0. False if it is damaged. */
bool store_read_counts(struct trace *trace, struct body_reader *reader,
                       const struct stored_counts *counts,
                       void (*visit)(void *context, const struct trace_count_span *span),
                       void *context);

#endif
