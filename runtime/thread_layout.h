/* The offsets in struct thread that hooks and stubs use. thread.h checks them. */
#ifndef FTRACE_THREAD_LAYOUT_H
#define FTRACE_THREAD_LAYOUT_H

#define THREAD_CURSOR 0
#define THREAD_BASE 8
#define THREAD_LAST_TICK 16
#define THREAD_FAST_GAP 24
#define THREAD_SAMPLED_CLOCK 32
#define THREAD_FAST_COUNTERS 64

/* A stub hands its hook a word: a call event's function and kind, or for any other site
 * WORD_OTHER | enum ftrace_site_kind << WORD_KIND_SHIFT | function. */
#define WORD_OTHER 0x40000000
#define WORD_KIND_SHIFT 24

#endif
