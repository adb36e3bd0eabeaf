/* How a recorder and the runtime meet in a process that was running before the recording began.
 *
 * The recorder has one of the process's threads call
 *
 *     enum attach_reply ATTACH_ENTRY(enum attach_request, nonce, descriptor, flags)
 *
 * A process keeps the runtime that it first loaded, so add to this file, and never renumber. */
#ifndef FTRACE_ATTACH_LAYOUT_H
#define FTRACE_ATTACH_LAYOUT_H

#include "session_layout.h"

#define ATTACH_ENTRY "__ftrace_serve"

/* The session and the pool are one file here, since a descriptor crosses every namespace. */
#define ATTACH_FILE_NAME "ftrace-session"
#define ATTACH_POOL_OFFSET ((sizeof(struct session) + CHUNK_BYTES - 1) / CHUNK_BYTES * CHUNK_BYTES)

/* In this order. Only the third holds up any thread but the one that calls. */
enum attach_request {
    ATTACH_OFFER, /* ends a recording whose recorder has gone */
    ATTACH_JOIN,  /* maps the file, and readies the sites */
    ATTACH_START,
    ATTACH_LEAVE,
};

enum attach_flag {
    /* JOIN: every thread has slept or run since the OFFER, so none is in a hook of the last
     * recording's, and its addresses can serve again. */
    ATTACH_THREADS_MOVED_ON = 1,
    ATTACH_WITHOUT_WAITING = 2, /* LEAVE: even while a thread is writing to the session */
};

enum attach_reply {
    ATTACH_DONE,
    ATTACH_BUSY, /* ask again */
    ATTACH_TAKEN,
    ATTACH_NO_ROOM,
    ATTACH_TOO_NEW, /* the runtime is */
    ATTACH_DONE_AT_ITS_START,
};

/* A traced program that the process starts waits in this function until it is attached to, if it
 * finds the variable. That has three numbers, of 16 hexadecimal digits each: the nonce, the
 * deadline by CLOCK_BOOTTIME, and the recorder's pid or 0. */
#define ATTACH_AWAIT "__ftrace_await"
#define ATTACH_AWAIT_VARIABLE "FTRACE_AWAIT"

/* BLOB_STACK: where a thread is as its stream begins, and then its stack from the stack pointer up.
 * Other processes can read the session, so words that cannot be addresses are zeroed. */
struct blob_stack {
    uint64_t pc, registers[32]; /* by DWARF's numbers; only those that calls keep */
};
#define BLOB_STACK_BYTES (BLOB_LIMIT - 4096)

/* BLOB_CPU_TIME ends the gap that follows that: 64 bits, the thread's nanoseconds of CPU time. */

#endif
