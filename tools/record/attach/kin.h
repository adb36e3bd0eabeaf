/* The processes of a recording: its subjects, and whatever they start. It finds them in /proc, so
 * one that lives only between two looks is not seen. */
#ifndef FTRACE_RECORD_ATTACH_KIN_H
#define FTRACE_RECORD_ATTACH_KIN_H

#include "base/map.h"
#include "record/attach/tasks.h"
#include "record/attach/visit.h"

struct relative {
    uint32_t pid;
    struct task task;
    bool was_named, is_child;
    bool is_late;        /* its program began during the recording */
    uint64_t settled_ns; /* until then, by CLOCK_MONOTONIC, it may be loading libraries; or 0 */

    /* The caller's. It is KIN_NEW for each new program, and KIN_DONE_WITH for a copy. */
    enum { KIN_NEW, KIN_PLAIN, KIN_OFFERED, KIN_HELD, KIN_DONE_WITH, KIN_LEFT } stage;
    struct visit visit;
};

struct kin {
    const struct subjects *subjects;
    const struct shared *shared; /* a process that has it is kin, even if its parent was not seen */
    ARRAY(struct relative *) all;
    struct map by_pid, listed;
    uint64_t last_pid;
    bool may_have_missed;
};

/* A subject that is named is in `all`, even if there is no such process. */
void kin_begin(struct kin *kin, const struct subjects *subjects, const struct shared *shared);
void kin_update(struct kin *kin);

#endif
