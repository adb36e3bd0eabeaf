/* The memory that a recorder shares with the processes it records: one System V segment for this
 * struct, whose id is in FTRACE_SESSION, and one for the pool of chunks. Both are removed at
 * creation, so they vanish with their last user, and attaching takes no descriptor or path.
 * Neither side trusts what it reads here.
 *
 * A static program keeps the runtime that it was linked with. So nothing here may move: new fields
 * go in the padding, where an older recorder or runtime leaves zero. */
#ifndef FTRACE_SESSION_LAYOUT_H
#define FTRACE_SESSION_LAYOUT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "event_layout.h"
#include "reaped_layout.h"

#define SESSION_VARIABLE "FTRACE_SESSION"
#define SESSION_MAGIC 0x3230535345535446u
#define SESSION_PROTOCOL 2 /* the newest notes and blobs that the recorder reads; 0 at first */

#define CHUNK_BYTES (64 << 10)
#define CHUNK_WORDS (CHUNK_BYTES / 8)
#define SESSION_THREADS 16384
#define SESSION_CHUNKS 32768
/* A thread may always take one chunk. Further ones, which let it run ahead of the recorder, come
 * from the first SESSION_SPARE_CHUNKS of the pool. The same goes for tapes. */
#define THREAD_CHUNKS 64
#define TAPE_CHUNKS 4 /* in a row */
#define THREAD_TAPES 16
#define SESSION_SPARE_CHUNKS 512
/* The recorder gives the memory of later chunks back when it frees them, so those start as zeros.
 */
#define SESSION_DIRTY_CHUNKS (SESSION_SPARE_CHUNKS + 64)
#define SESSION_FILTER_BYTES (248 << 10)

/* The sign of a glob whose functions' values are kept, listed among the globs to keep. A process
 * adds the bit once the glob has matched a function that can give them. */
#define FILTER_VALUES '('
#define FILTER_MATCHED 0x80
/* And those of the library functions whose calls are recorded. */
#define FILTER_LIBCALLS '@'

/* A chunk may hold the counters of COUNTER_PAGE functions, between two guards. */
#define COUNTER_PAGE 4096
#define COUNTER_GUARD 0x5352544e554f4346u
struct counter_chunk {
    uint64_t front_guard, counts[COUNTER_PAGE], back_guard;
};

/* Set in `owner` when the recorder cannot see the thread's id, as from another pid namespace. */
#define SLOT_UNSEEN ((uint64_t)1 << 63)

/* One thread. It publishes its nth chunk in queue[n % THREAD_CHUNKS] before it writes there, and
 * may use that chunk again once `consumed` passes n. A chunk stays with its thread for life, since
 * an interrupted hook may still hold its address. The recorder frees the slot and the chunks when
 * the thread is gone. */
struct slot {
    _Atomic uint64_t owner; /* pid << 32 | tid; 0 when free */
    _Atomic uint32_t process;
    _Atomic uint32_t published, consumed;
    _Atomic uint32_t is_waiting, is_exiting;
    _Atomic uint32_t reply; /* to a BLOB_SNAPSHOT: enum reply */
    _Atomic uint16_t queue[THREAD_CHUNKS];
    _Atomic uint32_t tapes_ended, tapes_consumed; /* the stream says which chunks they are */
    uint32_t pid_namespace;                       /* its inode, or 0 if that is unknown */
} __attribute__((aligned(64)));

enum reply { REPLY_PENDING, REPLY_DONE, REPLY_FAILED };

/* A chunk that a thread has lent to the recorder. The last piece is the one that is not full. */
struct snapshot_piece {
    _Atomic uint32_t reply, size;
    uint8_t bytes[CHUNK_BYTES - 8];
};

struct session {
    uint64_t magic, nonce;
    int32_t pool_id;
    uint32_t pool_chunks;
    uint64_t pid_namespace;
    uint32_t clock; /* enum event_clock */
    uint32_t counts_only, starts_paused, wants_code;
    char arch[16]; /* the recorder's ARCH_NAME: an emulated process has another */
    union {
        pthread_mutex_t recorder_alive; /* robust: the kernel marks the recorder's death in it */
        char same_size_everywhere[64];
    };

    _Atomic uint32_t is_closed; /* nobody will drain any more */
    _Atomic uint32_t toggles;   /* odd while the recorder's toggle asks for recording */
    _Atomic uint32_t is_poking; /* the recorder is following wake lists: unload nothing */
    _Atomic uint32_t is_asleep; /* ring the doorbell at every chunk */
    _Atomic uint32_t doorbell;
    _Atomic uint32_t losses;
    _Atomic uint32_t processes, slots_used, chunks_used;
    uint32_t reads_tapes;
    uint32_t protocol;
    uint32_t budget; /* the share of a thread's time that timing may take, in millionths; or 0 */

    __attribute__((aligned(64))) _Atomic uint64_t sampled_clock;

    /* Terminated globs, each after a '+' (include) or '-' (exclude), and then an empty string. The
     * globs to keep follow in the same way, each after a '='. */
    __attribute__((aligned(64))) char filters[SESSION_FILTER_BYTES];
    struct reaped reaped; /* where the filters once went on, and an older runtime stops reading */
    _Atomic uint16_t chunk_owners[SESSION_CHUNKS]; /* slot + 1 */
    struct slot slots[SESSION_THREADS];
    uint64_t end_magic;
};

_Static_assert(offsetof(struct session, sampled_clock) == 192 && sizeof(struct slot) == 192 &&
                   offsetof(struct session, chunk_owners) == 256 + (256 << 10) &&
                   sizeof(struct tape) == TAPE_CHUNKS * CHUNK_BYTES,
               "the released layout");

/* A process that runs none of the runtime's code, and has no thread of the runtime's, can be made
 * to enter it only by a write to its memory. It keeps this in the private page that ends where its
 * mapping of the session begins. The recorder finds that through the kernel, and writes only what a
 * process's own memory asks for, so no process gains a right over another. */
enum wake_reason {
    WAKE_TO_RECORD, /* it is paused, and recording was toggled on */
    WAKE_TO_REVIEW, /* it times nothing, and a demoted function has become rare */
    WAKE_REASONS
};
struct wake_table {
    uint64_t first[WAKE_REASONS]; /* the address of a struct wake_list, or 0 */
    /* When recording is toggled off, two words of each thread are zeroed. The threads are a list:
     * this is the address of its head, and the rest are offsets in each. */
    uint64_t threads, next_thread, thread_words[2];
    uint64_t was_poked; /* set by the recorder, before and after */
    uint64_t nonce;
};
struct wake_list {
    uint64_t next, count;
    struct wake_entry {
        struct poke poke;
        uint64_t id; /* of the function whose site it is, or 0 */
    } entries[];
};

#endif
