/* A plan says what happens at each function's sites. Every mode, filter, region and budget is a
 * plan, and there is always one in force.
 *
 * A plan never changes while it is in force. The next is made as a draft under the process lock,
 * and put in force by one store, so a child that is forked at any moment has a whole one. */
#ifndef FTRACE_PLAN_H
#define FTRACE_PLAN_H

#include <stdbool.h>
#include <stddef.h>

#include "event_layout.h"

/* Which wide sites count by themselves, without a stub. */
enum in_line {
    IN_LINE_NONE,
    IN_LINE_SOME, /* those that can be changed while other threads run them */
    IN_LINE_ALL,  /* only while the process has never had a second thread */
};

/* The most that each function may get. An id from `count` on has no limit. Never unmapped. */
struct limits {
    uint32_t capacity, count;
    uint32_t demoted_count; /* of the limits that are POLICY_COUNT */
    uint8_t by_id[];
};

struct plan {
    uint32_t generation;         /* never 0 */
    struct recording *recording; /* or NULL */
    enum policy policy;          /* in the recording, before limits. POLICY_OFF if there is none */
    bool counts_for_program;     /* for ftrace_calls(), all but functions limited to POLICY_OFF */
    bool follows_callers;        /* with that: every site is on, for callers.h */
    uint32_t toggles; /* the recorder's. While odd, it may stop the recording from outside */

    struct limits *limits; /* or NULL */
    uint32_t revision;     /* rises when a function is demoted or promoted */
    bool limits_guests;

    enum in_line in_line;
    uint32_t
        in_line_pages; /* of counters, which each thread has unless `in_line` is IN_LINE_NONE */
};

/* Without the lock, what is read here is good only if the generation is the same afterwards. */
extern const struct plan *volatile plan_in_force;

/* Heavy code, under the process lock. */

/* A copy of the plan in force, with the next generation. It replaces any earlier draft. */
struct plan *plan_draft(void);
/* False if there is no memory. */
bool plan_set_limit(struct plan *draft, uint32_t id, enum policy limit);
bool plan_is_news(const struct plan *draft);
void plan_publish(const struct plan *draft);

static inline enum policy plan_limit(const struct plan *plan, uint32_t id)
{
    const struct limits *limits = plan->limits;
    return limits && id < limits->count ? limits->by_id[id] : POLICY_TIME;
}

/* What the function's sites must do, for the recording and the program together. */
static inline enum policy plan_site_policy(const struct plan *plan, uint32_t id)
{
    enum policy limit = plan_limit(plan, id), most = plan->policy;
    if (most == POLICY_OFF && plan->counts_for_program)
        most = POLICY_COUNT;
    if (plan->follows_callers)
        most = POLICY_TIME;
    return most < limit ? most : limit;
}

/* True if any call is counted or timed. */
static inline bool plan_is_active(const struct plan *plan)
{
    return plan->policy != POLICY_OFF || plan->counts_for_program;
}

#endif
