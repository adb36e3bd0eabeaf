/* Two plans take turns, and so do two tables of limits. */
#include "plan.h"

#include <string.h>

#include "invariant.h"
#include "loss.h"
#include "os.h"

static struct plan plans[2] = {{.generation = 1}};
static struct limits *tables[2];

const struct plan *volatile plan_in_force = plans;

struct plan *plan_draft(void)
{
    struct plan *draft = &plans[plan_in_force == plans];
    *draft = *plan_in_force;
    if (!++draft->generation)
        draft->generation = 1;
    return draft;
}

/* Gives the draft a table of its own, with room for the id. One that is outgrown stays mapped for a
 * late reader, which at most doubles the memory. */
static bool own_limits(struct plan *draft, uint32_t id)
{
    const struct limits *from = draft->limits;
    struct limits **table = &tables[tables[0] && plan_in_force->limits == tables[0]];
    uint32_t count = from ? from->count : 0, needed = id < count ? count : id + 1;
    struct limits *limits = *table;
    if (!limits || limits->capacity < needed) {
        if (!(limits = os_allocate(sizeof *limits + 2 * (size_t)needed)))
            return false;
        limits->capacity = 2 * needed;
        __atomic_store_n(table, limits, __ATOMIC_RELEASE);
    }
    draft->limits = limits;
    INVARIANT(limits != plan_in_force->limits);
    if (limits != from) {
        limits->demoted_count = from ? from->demoted_count : 0;
        if (from)
            memcpy(limits->by_id, from->by_id, count);
    }
    memset(limits->by_id + count, POLICY_TIME, needed - count);
    limits->count = needed;
    return true;
}

bool plan_set_limit(struct plan *draft, uint32_t id, enum policy limit)
{
    enum policy old = plan_limit(draft, id);
    if (old == limit)
        return true;
    if (!own_limits(draft, id)) {
        loss_add(LOSS_MEMORY);
        return false;
    }
    draft->limits->by_id[id] = (uint8_t)limit;
    if (old == POLICY_COUNT || limit == POLICY_COUNT) {
        draft->limits->demoted_count += limit == POLICY_COUNT ? 1 : -1;
        draft->revision = plan_in_force->revision + 1;
    }
    return true;
}

bool plan_is_news(const struct plan *draft)
{
    const struct plan *old = plan_in_force;
    return draft->recording != old->recording || draft->policy != old->policy ||
           draft->counts_for_program != old->counts_for_program ||
           draft->follows_callers != old->follows_callers || draft->toggles != old->toggles ||
           draft->limits != old->limits || draft->in_line != old->in_line ||
           draft->in_line_pages != old->in_line_pages;
}

void plan_publish(const struct plan *draft)
{
    INVARIANT(draft->recording || draft->policy == POLICY_OFF);
    INVARIANT(draft->in_line == IN_LINE_NONE || draft->in_line_pages);
    __atomic_store_n(&plan_in_force, draft, __ATOMIC_SEQ_CST);
}
