/* Another process's memory, with the protections that its own threads would meet. */
#ifndef FTRACE_RECORD_ATTACH_REMOTE_H
#define FTRACE_RECORD_ATTACH_REMOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns how much it read: it stops at the first page that is not there. */
size_t remote_read_some(uint32_t tid, uint64_t address, void *bytes, size_t size);
bool remote_read(uint32_t tid, uint64_t address, void *bytes, size_t size);
bool remote_write(uint32_t tid, uint64_t address, const void *bytes, size_t size);
/* Has a stack grow to a little below that address, if it is one that grows. False if the thread
 * could not write there. */
bool remote_claim_stack(uint32_t tid, uint64_t address);
/* /proc/TID/mem, which stays with the program that it found, and can write code. -1 sets errno. */
int remote_open(uint32_t tid);

#endif
