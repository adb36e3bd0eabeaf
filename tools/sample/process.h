/* One sampled process, from its start or exec to its end or next exec. It turns addresses into
 * functions and writes them to the trace. A JIT may name its code only long after that ran, so
 * samples wait here while their names may yet come. Calls must come in order of time. */
#ifndef FTRACE_SAMPLE_PROCESS_H
#define FTRACE_SAMPLE_PROCESS_H

#include "runtime/event_layout.h"
#include "sample/jit/gdb.h"
#include "sample/jit/jit_files.h"
#include "sample/stack.h"
#include "trace/sample_writer.h"

/* What all processes share. */
struct sample_world {
    struct writer *writer;
    void (*notify)(const char *message);
    struct timebase timebase;
    struct modules modules;
    struct map processes; /* by pid */
    uint64_t serials, samples;
    size_t waiting_bytes; /* in all processes */
    /* Room for the sample in hand. */
    struct machine_stack unwound;
    struct source_stack named;
};

struct process_thread {
    struct sample_track track;
    /* A waiting sample holds only the frames in which it differs from the one before. */
    struct machine_stack last_added, last_released;
};

struct process {
    struct sample_world *world;
    struct sample_track model; /* what its threads' tracks have in common */
    struct map threads;        /* by tid: those alive */
    struct address_space space;
    struct jit jit;
    struct jit_files files;
    struct gdb_jit gdb;
    uint32_t parent_pid; /* while it has yet to take the names of its parent's code */
    bool has_unknown_code;
    bool is_in_region; /* between ftrace_start() and ftrace_stop() */
    struct waiting_sample *first_waiting, *last_waiting;
};

/* NULL if there is none. */
struct process *process_find(const struct sample_world *world, uint32_t pid);
/* Ends any other with this pid. `parent`, for a fork, may be NULL. */
struct process *process_start(struct sample_world *world, uint32_t pid, const char *name,
                              const struct process *parent, uint64_t tick);
/* Writes all its samples, and frees it. */
void process_end(struct process *process, uint64_t tick);

/* Starts the thread if it is new. */
struct process_thread *process_thread(struct process *process, uint32_t tid, uint64_t tick);
/* Ends the process too, if this was its last thread. */
void process_end_thread(struct process *process, uint32_t tid, uint64_t tick);

void process_map(struct process *process, const struct range *mapping);
/* Generated code comes or goes. With an empty name, it is the runtime's. */
void process_name_code(struct process *process, const struct jit_entry *entry, uint64_t tick);
void process_add_landing(struct process *process, const struct blob_landing *landing);
void process_sample(struct process *process, const struct report *report, uint64_t tick);
/* Passes on the samples whose names are final or, with `force`, all. None before `tick` is still
 * to come. */
void process_release(struct process *process, uint64_t tick, bool force);
/* Writes those to the file. */
void process_flush(struct process *process, uint64_t tick);

#endif
