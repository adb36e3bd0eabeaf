/* What the runtime needs of an operating system: one folder in os/ provides it. Nothing here is a
 * cancellation point, keeps a descriptor open or calls malloc. */
#ifndef FTRACE_OS_H
#define FTRACE_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hook_abi.h"

/* From the folder: OS_EXPORT, OS_NAME, OS_STATIC_TLS, struct os_interruptions, and, fit for light
 * code, os_self(), os_set_self() and os_monotonic_ns(). */
#include "os_inline.h"

struct stack_range;

/* Zeroed, or NULL. */
void *os_allocate(size_t size);
void *os_allocate_wiped_on_fork(size_t size);
void os_free(void *memory, size_t size);
/* Puts private zeros in place of a shared mapping, with no moment of nothing there. */
void os_blank(void *memory, size_t size);

void os_block_interruptions(struct os_interruptions *saved);
void os_restore_interruptions(const struct os_interruptions *saved);
/* Outside heavy code: delays, for the current thread, the signals that can wait. The second does
 * nothing unless the first came before it. */
void os_hold_signals(void);
void os_release_signals(void);
/* Waits a little, and longer as `tries` grows. */
void os_pause(unsigned tries);

uint32_t os_process_id(void);
uint32_t os_thread_id(void);
bool os_thread_is_gone(uint32_t pid, uint32_t tid);
/* True only if no other thread has ever been started. */
bool os_is_alone(void);
void os_thread_name(char *name, size_t size);
/* The program's file, or "" if that cannot be known. */
const char *os_program_path(void);
/* Sets the callbacks that the system has to be asked for, once. The first is called at the end of
 * each thread that has called os_watch_thread_exit(). */
struct os_callbacks {
    void (*thread_exits)(void);
    void (*before_fork)(void), (*after_fork_in_parent)(void), (*after_fork_in_child)(void);
};
void os_init(const struct os_callbacks *callbacks);
void os_watch_thread_exit(void);

/* The stack that the current thread was given, and the one that its signal handler is running on.
 * False if there is none, or it is not known. */
bool os_own_stack(struct stack_range *range);
bool os_signal_stack(struct stack_range *range);

uint64_t os_thread_cpu_ns(void);
uint64_t os_unix_ns(void);

/* False if the process has privileges that its user lacks. */
bool os_may_write_files(void);
/* NULL if it is unset or empty, or if the process may not write files. */
const char *os_setting(const char *name);
/* Writes to standard error. */
void os_complain(const char *text);
/* False if it does not fit. */
bool os_absolute_path(const char *path, char *absolute, size_t size);

/* Where a module is in memory. */
#define MODULE_CODE_RANGES 8
struct code_range {
    uintptr_t start, end;
    int protection;
};
struct module_place {
    const char *path; /* lasts while the module is loaded */
    struct code_range code[MODULE_CODE_RANGES];
    size_t code_count;
    uintptr_t table_start, table_end;   /* memory around the site table that may be read */
    const struct ftrace_values *values; /* NULL if it has no value sites */
};
bool os_find_module(const struct ftrace_module *module, struct module_place *place);

/* Executable memory, every byte of it within `reach` of every byte from `start` to `end`. */
bool os_allocate_code(size_t size, uintptr_t start, uintptr_t end, size_t reach,
                      struct code_range *range);

/* Changes code that other threads may be running. All of them see it once it is closed. If the
 * writer `is_direct`, they see at once the whole of a write that lies within eight aligned bytes.
 */
struct code_writer {
    const struct code_range *range;
    long handle; /* the folder's own */
    bool is_direct, has_failed;
};
void os_code_open(struct code_writer *writer, const struct code_range *range);
void os_code_write(struct code_writer *writer, uintptr_t address, const void *bytes, size_t size);
/* False if any write failed. */
bool os_code_close(struct code_writer *writer);

/* The file that a process with no recorder writes, shared with any other that has it open. */
struct raw_header;
/* Maps its header. If no process was using the file, it is emptied and `describe` fills that in. */
struct raw_header *os_output_open(const char *path, void (*describe)(struct raw_header *header));
/* Fills in the header's host, command and granule. */
void os_output_describe(struct raw_header *header);
/* Maps a new part of the file over the start of `*window`, which it reserves if that is NULL. Once
 * it succeeds, a full disk cannot fault a write. */
bool os_output_map(const char *path, uint64_t nonce, uint64_t offset, size_t size, void **window);

#endif
