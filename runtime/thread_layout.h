/* The offsets in struct thread and struct tape_head that hooks and stubs use. thread.h and
 * tape_head.h check them. */
#ifndef FTRACE_THREAD_LAYOUT_H
#define FTRACE_THREAD_LAYOUT_H

#define THREAD_CURSOR 0
#define THREAD_BASE 8
#define THREAD_LAST_TICK 16
#define THREAD_FAST_GAP 24
#define THREAD_SAMPLED_CLOCK 32
#define THREAD_TAPE_CLOCK 40
#define THREAD_OUTSIDE_START 48
#define THREAD_OUTSIDE_SIZE 56
#define THREAD_FAST_COUNTERS 88

#define TAPE_CURSOR 0
#define TAPE_LIMIT 8
#define TAPE_TICK 16
#define TAPE_GUARD 24
#define TAPE_FLOOR 32
#define TAPE_CEILING 40
#define TAPE_PREFETCH 2048

/* A stub hands its hook a word: a call event's function and kind, or for any other site
 * WORD_OTHER | enum ftrace_site_kind << WORD_KIND_SHIFT | function. */
#define WORD_OTHER 0x40000000
#define WORD_KIND_SHIFT 24

#endif
