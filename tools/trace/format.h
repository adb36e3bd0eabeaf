/* The trace file, known only to this folder, the ingest and the replay.
 * docs/format.md describes it field by field. */
#ifndef FTRACE_TRACE_FORMAT_H
#define FTRACE_TRACE_FORMAT_H

#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

#include "base/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are written as they are");

#define FORMAT_MAGIC \
    "\x89"           \
    "FTRACE\n"
#define FORMAT_VERSION 2

struct file_header {
    char magic[8];
    uint64_t version;
};

enum block_type {
    BLOCK_START = 1,
    BLOCK_FUNCTIONS,
    BLOCK_EVENTS,
    BLOCK_COUNTS,
    BLOCK_PROBLEM,
    BLOCK_NOTE,
    BLOCK_END,
    BLOCK_SAMPLES,
    BLOCK_POLICIES,
};
/* In a block's type: a reader that does not know the kind loses no call by skipping it. */
#define BLOCK_OPTIONAL 0x80000000u
#define BLOCK_ENDING (BLOCK_OPTIONAL | 12)

/* Followed by the head, which is plain so that a file can be indexed without decompressing, and the
 * body, which is zstd frames. */
struct block_header {
    uint64_t head_hash; /* of the rest of this struct and the head */
    uint64_t body_hash;
    uint32_t type, sequence;
    uint32_t head_size, body_size;
    uint64_t tick, ns; /* both clocks at one moment, so that any prefix of a file can be timed */
};

static inline uint64_t format_head_hash(const struct block_header *header, const void *head)
{
    uint64_t seed = XXH3_64bits(&header->body_hash, sizeof *header - sizeof header->head_hash);
    return XXH3_64bits_withSeed(head, header->head_size, seed);
}

/* A fuzzer cannot forge checksums, and must reach what lies behind them. */
static inline bool format_hashes_match(uint64_t computed, uint64_t stored)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    stored = computed;
#endif
    return computed == stored;
}

#define FORMAT_DEPTH_LIMIT (1 << 23)
#define FORMAT_FUNCTION_LIMIT (1 << 24)
#define FORMAT_INDEX_BITS 26 /* a call's id is its block's serial, then its index in the block */
#define FORMAT_SERIAL_LIMIT ((uint64_t)1 << 36)
#define FORMAT_BLOCK_BYTES_LIMIT (1 << 29)
#define FORMAT_BLOCK_SAMPLES 4096

enum { START_COUNTS_ONLY = 1, START_REGIONS_ONLY = 2, START_RING = 4, START_RANK = 8 };
#define START_BUDGET_UNIT 1e-6

/* A row of BLOCK_POLICIES is a tick, a pid, a function and these flags. */
enum { POLICY_IS_COUNTED = 1, POLICY_MAY_HIDE_CALLERS = 2 };

/* An event is a 16-bit symbol, a byte of ticks since the event before, and perhaps numbers in the
 * `extra` stream. The stack is already repaired: every close has its open. */
enum symbol {
    SYMBOL_EXIT,
    SYMBOL_CLOSE,          /* how, frames below the top */
    SYMBOL_SUSPEND_GUESTS, /* closes every guest frame with CLOSE_SUSPENDED */
    SYMBOL_CONTINUE,       /* function, call id, piece << 1 | counted */
    SYMBOL_REENTER,        /* function */
    SYMBOL_WIDE_ENTER,     /* function, where the symbol has no room for it */
    SYMBOL_WIDE_LEAF,      /* function */
    SYMBOL_TICK,           /* time passes */
    SYMBOL_OFF_CPU,        /* nanoseconds of this event's ticks that were spent off the processor */
    SYMBOL_OVERHEAD,       /* its ticks were the runtime's */
    SYMBOL_WAITED,         /* its ticks were spent waiting for the recorder */
    SYMBOL_FIRST_CALL = 16 /* + 2 * function for an entry, and one more for a leaf */
};
#define SYMBOL_FUNCTION_LIMIT ((0xfffe - SYMBOL_FIRST_CALL) / 2)
#define DELTA_WIDE 255 /* the ticks are in `extra`, ahead of the event's own numbers */

enum close {
    CLOSE_RETURNED,
    CLOSE_UNWOUND,
    CLOSE_UNFINISHED,
    CLOSE_SUSPENDED,
    CLOSE_DEMOTED, /* the call goes on, but its function is no longer timed: no exit will come */
    CLOSE_KINDS
};

/* Heads begin with this, so that each block stands alone. */
struct thread_identity {
    uint64_t thread, process; /* serial numbers, unique in the file */
    uint64_t pid, tid;
    const char *process_name, *name;
};

/* The numbers in the head of BLOCK_EVENTS, in order. After them come `open_at_end` functions. */
struct events_head {
    uint64_t serial;
    uint64_t first_tick, ticks;
    uint64_t events;
    uint64_t resumed; /* the first events: a SYMBOL_CONTINUE for each frame open at the start */
    uint64_t extra_size;
    uint64_t calls;
    uint64_t waited_ticks;
    uint64_t hook_cost; /* in 1/256 ticks */
    uint64_t open_at_end;
    /* It repeats no stack, and goes on from where the thread's previous block ended. Then `resumed`
     * is 0, and no frame begins a new piece. Format 1 ends before this. */
    uint64_t is_chained;
    uint64_t guest_cost; /* what an event of a guest function costs beyond that, in 1/256 ns */
};

/* These may follow those functions: the end of the block, in which the thread had no event. */
struct silence_head {
    uint64_t ticks, off_cpu_ns;
    uint64_t is_still_open; /* the frames end only in this snapshot */
};

/* The numbers in the head of BLOCK_ENDING, in order. */
struct ending_head {
    uint64_t process, how; /* its serial, and enum ended */
    uint64_t exit_code, exit_signal;
};

/* The numbers in the head of BLOCK_COUNTS, in order. Format 1 has only the first. */
struct counts_head {
    uint64_t size; /* of the body, unpacked */
    uint64_t from_tick, to_tick;
};

/* The numbers in the head of BLOCK_SAMPLES, in order. */
struct samples_head {
    uint64_t process_start_tick, start_tick, alive_tick;
    uint64_t first_tick, last_tick; /* of its samples */
    uint64_t period_ns;
    uint64_t size; /* of the body, unpacked */
};

/* The numbers in the head of BLOCK_END, in order. */
struct end_head {
    uint64_t has_exit_status, exit_code, exit_signal;
    uint64_t resolution_ticks, error_ticks, worst_error_ticks;
};

/* For the structs above that are nothing but numbers. */
static inline void format_add_numbers(struct bytes *bytes, const void *numbers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        bytes_add_number(bytes, ((const uint64_t *)numbers)[i]);
}

static inline void format_scan_numbers(struct scanner *scanner, void *numbers, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)numbers)[i] = scan_number(scanner);
}

static inline void format_add_identity(struct bytes *bytes, const struct thread_identity *identity)
{
    format_add_numbers(bytes, identity, offsetof(struct thread_identity, process_name));
    bytes_add_text(bytes, identity->process_name);
    bytes_add_text(bytes, identity->name);
}

static inline void format_scan_identity(struct scanner *scanner, struct thread_identity *identity)
{
    format_scan_numbers(scanner, identity, offsetof(struct thread_identity, process_name));
    identity->process_name = scan_text(scanner);
    identity->name = scan_text(scanner);
}

#endif
