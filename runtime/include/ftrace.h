/* ftrace's API for C and C++. Compile with $(ftrace flags --cflags) and link with
 * $(ftrace flags --libs). With FTRACE_DISABLE defined, nothing here records and nothing needs
 * linking. Every function may be called from any thread and leaves errno alone. */
#ifndef FTRACE_H
#define FTRACE_H

#include <stddef.h>
#include <stdint.h>

/* A guest function, from ftrace_define(). 0 stands for none, and is ignored. */
typedef uint32_t ftrace_function;
/* A point on the guest stack, from ftrace_save(). */
typedef uint64_t ftrace_mark;

/* One stretch of counting, from its beginning to the next. 0 stands for none. */
typedef uint64_t ftrace_period;

/* What ftrace_calls() returns in place of a count. */
#define FTRACE_UNKNOWN_NAME (-1)
#define FTRACE_AMBIGUOUS_NAME (-2)
#define FTRACE_NOT_COUNTING (-3)

#define FTRACE_JOIN_(a, b) a##b
#define FTRACE_INLINE_ static __inline__ __attribute__((no_instrument_function, unused))

#ifndef FTRACE_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Regions. The whole process records while any thread has a region open; regions nest. With no
 * recorder, the trace goes to $FTRACE_OUTPUT, or else to trace.ftrace. A run that is recorded whole
 * (by `ftrace record` without --paused, or by FTRACE_OUTPUT without FTRACE_PAUSED=1) ignores them.
 */
void ftrace_start(void);
void ftrace_stop(void);

/* Under `ftrace record`, writes what has been kept so far to `path`, and returns 0 once the file is
 * whole. Returns -1 if it cannot be written, or if there is no recorder. */
int ftrace_snapshot(const char *path);

/* Counts in tests. ftrace_count_begin() zeroes the counts of the whole process and starts counting;
 * ftrace_count_end() freezes them. */
void ftrace_count_begin(void);
void ftrace_count_end(void);

/* As ftrace_count_begin(), and also follows who calls whom, which makes each call slower. */
ftrace_period ftrace_count_begin_with_callers(void);
/* If that is still the current period, ends it and leaves no counts for a later test to read. */
void ftrace_count_discard(ftrace_period period);
ftrace_period ftrace_count_period(void);

/* Calls since counting began, or one of the negative values above, which an upper bound would let
 * pass: assert with the macros below. `name` is as in the source, such as "parse", "Cache::hit",
 * "over(const std::string &)" or "twice<*>", with "file.c:" in front where that is needed. With
 * callers, it may be "CALLER -> CALLEE". */
int64_t ftrace_calls(const char *name);
/* The same for a guest function, which needs no unique name. */
int64_t ftrace_function_calls(ftrace_function function);

/* Each text from these three lasts until the thread calls one of them again. */

/* As ftrace_calls(). `text` gets the reason for a negative value; else the callers, or "". */
int64_t ftrace_calls_explained(const char *name, const char **text);
/* NULL if the count is known and from `least` to `most`. Otherwise a message with the counts and
 * any known callers, or with the reason and the names that come close. */
const char *ftrace_calls_outside(const char *name, int64_t least, int64_t most);
const char *ftrace_calls_mismatch(const char *name, int64_t expected);

/* Prints the message and its place to standard error, and aborts. */
void ftrace_fail(const char *message, const char *file, int line);

/* Guest frames. The strings are copied, and equal arguments give the same function. */
ftrace_function ftrace_define(const char *name, const char *file, int line);
void ftrace_enter(ftrace_function function);
/* Closes the newest open frame of `function`, and any guest frames opened since. */
void ftrace_exit(ftrace_function function);
/* For generators. Suspending sets aside what ftrace_exit() would close, and resuming puts it back
 * on top and adds no call. It takes the call of `function` that this fiber suspended last or, given
 * `call`, the one that any thread suspended with that address. If there is none, it opens a frame.
 */
void ftrace_suspend(ftrace_function function);
void ftrace_resume(ftrace_function function);
void ftrace_suspend_call(ftrace_function function, const void *call);
void ftrace_resume_call(ftrace_function function, const void *call);
/* ftrace_restore() closes the guest frames opened since the ftrace_save() that gave `mark`. */
ftrace_mark ftrace_save(void);
void ftrace_restore(ftrace_mark mark);
/* Sets this thread's guest frames aside and takes up those of `fiber`: any pointer that is unique
 * to a coroutine, or NULL for the thread's own. */
void ftrace_switch(const void *fiber);
/* What the VM's hooks add to each guest event of this process, besides the calls above. */
void ftrace_guest_cost(double nanoseconds);
/* Guest calls may have gone unreported: marks the trace incomplete, and the counts unknown. */
void ftrace_missed(void);

/* Marks. Names and texts are copied, and are cut after 256 and 1,024 bytes. */

/* Tags the innermost traced call or zone. A later value under the same key takes its place. */
void ftrace_annotate(const char *key, const char *text);
void ftrace_annotate_int(const char *key, int64_t value);
/* Sets a figure of the whole process, which timelines draw as a track. */
void ftrace_counter(const char *name, double value);
/* For FTRACE_ZONE. */
ftrace_function ftrace_zone_begin(const char *name, const char *file, int line);
void ftrace_zone_end(const ftrace_function *zone);

/* Generated code: names an address range for `ftrace record --sample`. */
void ftrace_code_load(const char *name, const void *address, size_t size);
void ftrace_code_unload(const void *address);

#ifdef __cplusplus
}
#endif

/* Define FTRACE_FAIL(message) before this header to fail as your test framework does. */
#ifndef FTRACE_FAIL
#define FTRACE_FAIL(message) ftrace_fail(message, __FILE__, __LINE__)
#endif

#define FTRACE_ASSERT_(failure)                \
    do {                                       \
        const char *ftrace_message_ = failure; \
        if (ftrace_message_) {                 \
            FTRACE_FAIL(ftrace_message_);      \
        }                                      \
    } while (0)

FTRACE_INLINE_ void ftrace_leave_region_(const int *unused)
{
    (void)unused;
    ftrace_stop();
}

#define FTRACE_REGION_(n) FTRACE_REGION_AS_(FTRACE_JOIN_(ftrace_region_, n))
#define FTRACE_REGION_AS_(name)                                                               \
    for (int name __attribute__((cleanup(ftrace_leave_region_))) = (ftrace_start(), 1); name; \
         name = 0)

/* FTRACE_PROFILE { ... } is a region that ends however the block is left, longjmp aside. It is a
 * loop that runs once, so `break` and `continue` leave the block, not a loop around it. */
#define FTRACE_PROFILE FTRACE_REGION_(__COUNTER__)

/* FTRACE_ZONE("name"); times the rest of its block, as if that were a call. It is a declaration. */
#define FTRACE_ZONE(name) FTRACE_ZONE_(name, __COUNTER__)
#define FTRACE_ZONE_(name, n)                               \
    const ftrace_function FTRACE_JOIN_(ftrace_zone_, n)     \
        __attribute__((cleanup(ftrace_zone_end), unused)) = \
            ftrace_zone_begin(name, __FILE__, __LINE__)

#else

#define ftrace_start() ((void)0)
#define ftrace_stop() ((void)0)
#define ftrace_count_begin() ((void)0)
#define ftrace_count_end() ((void)0)
#define ftrace_enter(function) ((void)(function))
#define ftrace_exit(function) ((void)(function))
#define ftrace_suspend(function) ((void)(function))
#define ftrace_resume(function) ((void)(function))
#define ftrace_suspend_call(function, call) ((void)(function), (void)(call))
#define ftrace_resume_call(function, call) ((void)(function), (void)(call))
#define ftrace_guest_cost(nanoseconds) ((void)(nanoseconds))
#define ftrace_missed() ((void)0)
#define ftrace_annotate(key, text) ((void)(key), (void)(text))
#define ftrace_annotate_int(key, value) ((void)(key), (void)(value))
#define ftrace_counter(name, value) ((void)(name), (void)(value))
#define FTRACE_ZONE(name) FTRACE_ZONE_(name, __COUNTER__)
#define FTRACE_ZONE_(name, n) \
    const char *const FTRACE_JOIN_(ftrace_zone_, n) __attribute__((unused)) = (name)
#define ftrace_function_calls(function) \
    ((void)(function), (int64_t)ftrace_constant_(FTRACE_NOT_COUNTING))
#define ftrace_restore(mark) ((void)(mark))
#define ftrace_switch(fiber) ((void)(fiber))
#define ftrace_code_load(name, address, size) ((void)(name), (void)(address), (void)(size))
#define ftrace_code_unload(address) ((void)(address))
#define ftrace_snapshot(path) ((void)(path), ftrace_constant_(-1))
#define ftrace_calls(name) ((void)(name), (int64_t)ftrace_constant_(FTRACE_NOT_COUNTING))
#define ftrace_count_begin_with_callers() ftrace_no_period_()
#define ftrace_count_period() ftrace_no_period_()
#define ftrace_count_discard(period) ((void)(period))
#define ftrace_calls_explained(name, text) \
    (*(text) = "FTRACE_DISABLE is defined.", ftrace_calls(name))
#define ftrace_calls_outside(name, least, most) ((void)(least), ftrace_calls_mismatch(name, most))
#define ftrace_calls_mismatch(name, n) ((void)(name), (void)(n), (const char *)NULL)
#define ftrace_define(name, file, line) \
    ((void)(name), (void)(file), (void)(line), (ftrace_function)ftrace_constant_(0))
#define ftrace_save() ((ftrace_mark)ftrace_constant_(0))
#define FTRACE_ASSERT_(failure) ((void)(failure))
#define FTRACE_PROFILE for (int ftrace_region_ = 1; ftrace_region_; ftrace_region_ = 0)

/* A call, so that a discarded result draws no warning. */
FTRACE_INLINE_ __attribute__((always_inline)) int ftrace_constant_(int value)
{
    return value;
}

FTRACE_INLINE_ __attribute__((always_inline)) ftrace_period ftrace_no_period_(void)
{
    return 0;
}

#endif

/* Each also fails if the count is not known. The names of an edge are string literals. */
#define FTRACE_ASSERT_CALLS(name, n) FTRACE_ASSERT_(ftrace_calls_mismatch((name), (n)))
#define FTRACE_ASSERT_CALLS_BETWEEN(name, least, most) \
    FTRACE_ASSERT_(ftrace_calls_outside((name), (least), (most)))
#define FTRACE_ASSERT_CALLS_AT_MOST(name, n) FTRACE_ASSERT_CALLS_BETWEEN(name, INT64_MIN, n)
#define FTRACE_ASSERT_CALLS_AT_LEAST(name, n) FTRACE_ASSERT_CALLS_BETWEEN(name, n, INT64_MAX)
#define FTRACE_ASSERT_CALLS_FROM(caller, callee, n) FTRACE_ASSERT_CALLS(caller " -> " callee, n)

#endif
