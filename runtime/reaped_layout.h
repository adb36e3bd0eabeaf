/* Where any process of a recording posts how a child of its own ended. It is part of the session.
 *
 *   post   pid namespace:32 | pid:22 | 1 | is_signal:1 | exit code or signal:8      0 is empty
 *
 * The recorder takes the posts when `count` has changed. One that finds no room is lost. */
#ifndef FTRACE_REAPED_LAYOUT_H
#define FTRACE_REAPED_LAYOUT_H

#include <stdatomic.h>
#include <stdint.h>

#define REAPED_POSTS 1023
#define REAPED_STATUS_MASK ((uint64_t)0x3ff)
enum { REAPED_IS_POST = 0x200, REAPED_IS_SIGNAL = 0x100, REAPED_PID_MASK = 0x3fffff };

struct reaped {
    _Atomic uint32_t count;
    _Atomic uint64_t posts[REAPED_POSTS];
};

/* `space` is the inode of the namespace in which the child had that pid. */
static inline uint64_t reaped_key(uint32_t space, uint32_t pid)
{
    return (uint64_t)space << 32 | (pid & REAPED_PID_MASK) << 10;
}

static inline uint32_t reaped_pid(uint64_t post)
{
    return (uint32_t)post >> 10;
}

/* An exit code or, if negative, a signal. */
static inline int reaped_status(uint64_t post)
{
    return post & REAPED_IS_SIGNAL ? -(int)(post & 0xff) : (int)(post & 0xff);
}

static inline void reaped_post(struct reaped *reaped, uint32_t space, uint32_t pid, int status)
{
    uint64_t post = reaped_key(space, pid) | REAPED_IS_POST |
                    (status < 0 ? REAPED_IS_SIGNAL | (-status & 0xff) : status & 0xff);
    for (uint32_t i = 0, first = reaped->count; i < REAPED_POSTS; i++)
        if (atomic_compare_exchange_strong(&reaped->posts[(first + i) % REAPED_POSTS],
                                           &(uint64_t){0}, post))
            break;
    reaped->count++;
}

#endif
