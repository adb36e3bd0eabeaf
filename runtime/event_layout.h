/* What a thread writes: a stream of 64-bit words, cut into chunks. The runtime's assembly includes
 * this file too. Files written through FTRACE_OUTPUT hold these words, so add, never renumber.
 *
 *   call event   time:18 | stack:22 | function:22 | kind:2      kind is not 0
 *   timed note   time:18 | value:38 | note:5 | 100
 *   plain note   value:56 | note:5 | 100
 *   empty slot   generation:32 | offset of the slot:32          the low three bits are 0
 *
 * `time` is the low bits of the clock; a NOTE_TIME comes first when that would be ambiguous.
 * `stack` is bits 3 to 24 of the stack pointer, in entries only.
 *
 * An empty slot holds the very value that the thread's cursor has when it points there, and an
 * event goes in by one compare-and-swap against the cursor. So a hook that a signal handler
 * overtook, however far, fails and starts again: a stream has no holes, its times never fall, and
 * its first empty slot is its end, even after SIGKILL. */
#ifndef FTRACE_EVENT_LAYOUT_H
#define FTRACE_EVENT_LAYOUT_H

#define EVENT_ENTER 1
#define EVENT_EXIT 2
#define EVENT_LEAF 3
#define EVENT_NOTE 4
#define EVENT_FUNCTION_SHIFT 2
#define EVENT_FUNCTION_BITS 22
#define EVENT_STACK_SHIFT 24
#define EVENT_STACK_BITS 22
#define EVENT_TIME_SHIFT 46
#define EVENT_TIME_BITS 18
#define EVENT_FUNCTION_LIMIT (1 << EVENT_FUNCTION_BITS) /* ids in a process run from 1 */
#define TAPE_EVENTS 32768
#define STACK_WINDOW 4096 /* around a NOTE_STACK's place, in bytes */

#ifndef __ASSEMBLER__
#include <stdint.h>

/* What a recording keeps of a function. Each holds all that the one before it does. */
enum policy { POLICY_OFF, POLICY_COUNT, POLICY_TIME };

enum note {
    /* Plain notes. */
    NOTE_VALUE,       /* see value_layout.h */
    NOTE_END,         /* the chunk ends here */
    NOTE_TIME,        /* the clock's low 56 bits */
    NOTE_OFF_CPU,     /* nanoseconds off the processor, in the gap that the last NOTE_TIME ended */
    NOTE_OVERHEAD,    /* the clock again: the time since the last note was the runtime's */
    NOTE_WAITED,      /* likewise, and it was spent waiting for the recorder */
    NOTE_CLOCK,       /* the system clock in nanoseconds, at the time of the last note */
    NOTE_HOOK_COST,   /* one event's measured cost, in 1/256 ticks */
    NOTE_BLOB,        /* size << 8 | more << 7 | enum blob, then that many bytes, padded to words */
    NOTE_MARK,        /* control may come back to here; the value is a key for the place */
    NOTE_ARGUMENT,    /* the operand of the next timed note that takes one */
    NOTE_GUEST_SAVE,  /* a token that rises through the process */
    NOTE_FORK,        /* a number for the child to claim this stack by */
    NOTE_INHERIT,     /* that number */
    NOTE_CUT,         /* recording stopped at the last NOTE_TIME; the value counts such stops */
    NOTE_COUNTERS,    /* page << 16 | chunk: where this thread counts */
    NOTE_GUEST_FIBER, /* the one that was running as recording began */
    NOTE_TAPE,        /* the chunk + 1 that is the thread's next tape, or 0: it is done with this */
    NOTE_TAPE_AT,     /* the events on its tapes up to this position come here */
    NOTE_PLAN,        /* revision << 2 | enum policy: the plan that the thread now follows */

    NOTE_FIRST_TIMED = 20,
    NOTE_REENTER = NOTE_FIRST_TIMED, /* a function; argument: `stack` bits */
    NOTE_LAND,                       /* a function */
    NOTE_CATCH,                      /* the catcher's `stack` bits */
    NOTE_ARRIVE,                     /* argument: a key */
    NOTE_JUMP,                       /* argument: a mark's key, or 0 for a new stack. See below */
    NOTE_GUEST_RESTORE,              /* argument: a token */
    NOTE_GUEST_SWITCH,               /* argument: the fiber. See below */
    NOTE_THREAD_EXIT,
    NOTE_ALIVE, /* only the time */
    /* The next event is on another stack, or far along this one. Arguments: the function that it
     * enters, or 0; and then its stack pointer, or 0 on the thread's own stack. See below. */
    NOTE_STACK = 29,
    NOTE_SITE =
        30, /* enum ftrace_site_kind << 32 | the `stack` bits of an UNWIND, or a TAIL's function */
    /* function << 1 | whether it resumes; arguments: the call, and a sequence number */
    NOTE_GUEST_YIELD,
};
/* A fiber may resume on another thread, so fiber switches carry a sequence number that counts from
 * 1 through the process, modulo 2^38. It is 0 in a process that has never switched stacks. */

/* The kinds of site that NOTE_SITE tells of, as hook_abi.h numbers them. */
enum { NOTE_SITE_UNWIND = 6, NOTE_SITE_TAIL = 7 };

#define NOTE_TIMED_VALUE_BITS 38
#define NOTE_VALUE_BITS 56

static inline uint64_t low_bits(uint64_t value, int bits)
{
    return value & (((uint64_t)1 << bits) - 1);
}

static inline uint64_t event_stack_bits(uintptr_t stack)
{
    return low_bits(stack >> 3, EVENT_STACK_BITS);
}

static inline uint64_t note_word(enum note note, uint64_t value)
{
    return value << 8 | (uint64_t)note << 3 | EVENT_NOTE;
}

/* With the sampled clock, a call event that has the same time as the word before it may go on a
 * tape instead. Position n * TAPE_EVENTS is the start of a thread's nth tape, counting from 1. The
 * events end at the first zero, and those past the last NOTE_TAPE_AT follow the last word of the
 * stream. */
struct tape {
    uint32_t events[TAPE_EVENTS]; /* pushed:8 | function:22 | kind:2 */
    uint32_t stacks[TAPE_EVENTS]; /* of an entry: the stack pointer, less `pushed` bytes */
};

static inline uint32_t tape_stack_bits(const volatile struct tape *tape, uint64_t index)
{
    uint32_t stack = tape->stacks[index] + (tape->events[index] >> EVENT_STACK_SHIFT);
    return (uint32_t)event_stack_bits(stack);
}

/* A blob is a fixed struct and then terminated strings. It may span several NOTE_BLOBs. */
enum blob {
    BLOB_THREAD = 1, /* struct blob_thread, process name, thread name. First in every stream */
    BLOB_FUNCTION,   /* struct blob_function, name, short name, file, module */
    BLOB_SNAPSHOT,   /* a path for the recorder to write. Only from hook ABI 1's runtime */
    BLOB_POKES,    /* struct blob_pokes, then struct poke entries. Only from hook ABI 1's runtime */
    BLOB_CODE,     /* struct blob_code, name. Code with no name is the runtime's own */
    BLOB_REGION,   /* a byte, for the sampler: whether the process now has a region open */
    BLOB_ANCESTOR, /* struct blob_ancestor */
    BLOB_DEMOTED,  /* struct blob_demoted, and then a 32-bit entry for each function */
    /* 32 bits: what the VM's adapter adds to a guest event, in 1/256 ns */
    BLOB_GUEST_COST,
    BLOB_KEY = 10,            /* see value_layout.h */
    BLOB_SNAPSHOT_PIECE = 12, /* struct blob_snapshot, path */
    BLOB_LANDING = 16,        /* struct blob_landing, for the sampler */
    BLOB_STACK = 20,          /* these two are in attach_layout.h */
    BLOB_CPU_TIME,
};
#define BLOB_MORE 0x80
#define BLOB_LIMIT (1 << 20)

struct blob_thread {
    uint32_t process; /* unique in the recording */
    uint32_t pid, tid;
};

enum {
    FUNCTION_IS_GUEST = 1,
    FUNCTION_IS_EXCLUDED = 2,
    FUNCTION_IS_LIBRARY = 4,       /* in a library without sites: its name is a linker's symbol */
    FUNCTION_HAS_UNSEEN_CALLS = 8, /* if it is called through a pointer */
};
struct blob_function {
    uint32_t id, line, flags;
};

/* A forked process does not name again the functions that it inherited. */
struct blob_ancestor {
    uint32_t process;
    uint32_t id_limit; /* ids below this mean what they do in that process */
};

/* Under a budget, the functions that are counted while the rest are timed. An entry is an id, and
 * this if no other function can be called from it. A thread that follows the revision
 * may still log some of these functions' calls and returns. It logs all those of the others. */
struct blob_demoted {
    uint32_t revision, previous; /* the last that this process logged, or 0 */
};
#define DEMOTED_CALLS_NOTHING 0x80000000u
#define DEMOTED_LIMIT (BLOB_LIMIT / 4 - 2)

/* What the recorder may write into a process to make it enter the runtime. */
struct blob_pokes {
    uint32_t module;
    uint32_t forget;                   /* the module is going away: drop its entries */
    uint64_t witness_address, witness; /* a word that only this process has there */
};
struct poke {
    uint64_t address;
    uint8_t size;       /* of `off` */
    uint8_t write_size; /* of `on`: few enough bytes to change atomically */
    uint8_t off[6];     /* write only if these are there */
    uint8_t on[8];
};

/* Asks for the bytes from `offset` in a chunk, as a struct snapshot_piece. Offset 0 takes a new
 * snapshot. Or, with a `failure`, it says why the program has given up, and needs no reply. */
#define SNAPSHOT_NOT_ITS_OWN (-1) /* the path is not a regular file, or is a recording's */
struct blob_snapshot {
    uint64_t offset;
    uint32_t chunk;
    int32_t failure; /* that, or an errno */
};

struct blob_code {
    uint64_t address, size; /* size 0 unloads */
};

/* A library function that seems to have been called from `address` was called from the other. */
struct blob_landing {
    uint64_t address, size, return_address;
    uint64_t function; /* its id. The ingest passes on 1 + its number in the file, or 0 */
};

/* Why events are missing. */
enum loss {
    LOSS_THREADS = 1,
    LOSS_FUNCTIONS = 2,
    LOSS_MEMORY = 4,
    LOSS_CODE_NOT_WRITABLE = 8,
    LOSS_NEWER_ABI = 16,
    LOSS_OUTPUT = 32,
    LOSS_BREAKPOINT = 64,
    LOSS_FOREIGN_CLOCK = 128,
    LOSS_GUEST_HOOK = 256,
    LOSS_UNSEEN_PROGRAM = 1 << 12,
    LOSS_MARK_NAMES = 1 << 20,
    /* These qualify a trace, and leave it complete. */
    DOUBT_UNSEEN_PROGRAM = 1 << 13, /* it has no sites of its own */
    DOUBT_JUMP_BUFFERS = 1 << 14,
    DOUBT_LATE_PROGRAM = 1 << 16, /* of one attach, so not for loss_add(), which outlasts it */
    DOUBT_NO_LIBCALLS = 1 << 18,
    DOUBT_LIBCALLS_UNTIMED = 1 << 19,
};

/* The clock that the events were stamped with. */
enum event_clock { EVENT_CLOCK_CYCLES, EVENT_CLOCK_MONOTONIC, EVENT_CLOCK_SAMPLED };

/* A raw file, written with no recorder: this header, then chunks at multiples of `granule`. */
#define RAW_MAGIC \
    "\x89"        \
    "FTRAW\r\n"
#define RAW_VERSION 1
struct raw_header {
    char magic[8];
    uint32_t version, granule;
    uint64_t nonce;
    uint64_t start_tick, start_ns, start_unix_ns;
    uint64_t resolution_ticks;
    uint32_t clock, regions_only;
    _Atomic uint64_t size;    /* handed out so far */
    _Atomic uint64_t written; /* the end of the furthest chunk that exists */
    _Atomic uint32_t processes, streams, losses;
    uint32_t command_size;
    char platform[32], host[96];
    char command[2048]; /* terminated arguments */
};

#define RAW_CHUNK_MAGIC 0x4b4e484357415246u
#define RAW_CHUNK_LIMIT (1 << 20)
struct raw_chunk {
    uint64_t magic; /* stored last */
    uint32_t size;  /* with this header */
    uint32_t stream;
    uint64_t words[];
};

#endif
#endif
