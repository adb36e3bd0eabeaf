#include "question.h"

#include <ftrace.h>

#include "callers.h"
#include "naming/brief.h"
#include "os.h"

enum { CALLERS_SHOWN = 5 };

struct inquiry {
    const struct question *question;
    struct lookup callers, callees;
    uint64_t *by_caller; /* the callees' calls, by id; at 0 those without a known caller */
    bool has_guest_calls;
};

static uint64_t sum_over(const struct lookup *set, uint64_t (*calls_of)(uint32_t id))
{
    uint64_t calls = 0;
    for (uint32_t id = 1; id < set->id_limit; id++)
        calls += lookup_has(set, id) ? calls_of(id) : 0;
    return calls;
}

static void add_edge(uint32_t caller, uint32_t callee, uint64_t calls, void *context)
{
    struct inquiry *inquiry = context;
    if (lookup_has(&inquiry->callees, callee) && caller < inquiry->callees.id_limit)
        inquiry->by_caller[caller] += calls;
}

static void note_guest(const struct catalog_entry *entry, void *context)
{
    struct inquiry *inquiry = context;
    inquiry->has_guest_calls |= entry->is_guest && inquiry->question->calls_of(entry->id);
}

/* Fills `by_caller`, or returns why it cannot. */
static const char *find_callers(struct inquiry *inquiry)
{
    if (!inquiry->question->has_callers)
        return "callers are not being followed. Begin with ftrace_count_begin_with_callers() or an "
               "ftrace::Counter, and without a recorder's --budget";
    catalog_each(note_guest, inquiry);
    if (inquiry->has_guest_calls || callers.loss == CALLERS_JUMPED)
        return "a longjmp, fiber or guest frame hid who called whom. Record a trace, "
               "and "
               "use ftrace check";
    if (callers.loss == CALLERS_FULL)
        return "there are more than 262,144 edges or open calls. Record a trace, and use ftrace "
               "check";
    callers_each(add_edge, inquiry);
    return NULL;
}

/* Empties `by_caller` of those that it lists. */
static void list_callers(struct inquiry *inquiry, struct message *message)
{
    uint64_t *calls = inquiry->by_caller;
    for (int shown = 0;; shown++) {
        uint32_t most = 0;
        for (uint32_t id = 1; id < inquiry->callees.id_limit; id++)
            most = calls[id] > calls[most] ? id : most;
        if (!calls[most] || shown == CALLERS_SHOWN) {
            message_add(message, "%s", calls[most] ? ", and more." : shown ? "." : "");
            return;
        }
        struct catalog_entry caller = {.short_name = most ? "an unloaded function"
                                                          : "code that was already running"};
        if (most)
            catalog_find(most, &caller);
        char brief[BRIEF_SIZE];
        message_add(message, "%s%.200s (%llu)", shown ? ", " : "Callers: ",
                    brief_for_message(brief, caller.short_name) ? brief : caller.short_name,
                    (unsigned long long)calls[most]);
        calls[most] = 0;
    }
}

static int64_t refuse(const struct question *question, const char *reason)
{
    if (question->message)
        message_add(question->message, "cannot count the calls of %s: %s.", question->name, reason);
    return FTRACE_NOT_COUNTING;
}

static int64_t count_edge(struct inquiry *inquiry, const char *arrow)
{
    const struct question *question = inquiry->question;
    int status = lookup_find(&inquiry->callers, span_trimmed((struct span){question->name, arrow}),
                             question->message);
    if (status || (status = lookup_find(&inquiry->callees, span_trimmed(span_of(arrow + 2)),
                                        question->message)))
        return status;
    const char *reason = find_callers(inquiry);
    if (!reason && inquiry->by_caller[0] && !sum_over(&inquiry->callers, question->calls_of))
        reason = "the caller was not entered while counting, but may have been running already. "
                 "Begin counting before it is called";
    if (reason)
        return refuse(question, reason);
    uint64_t calls = 0;
    for (uint32_t id = 1; id < inquiry->callers.id_limit; id++)
        calls += lookup_has(&inquiry->callers, id) ? inquiry->by_caller[id] : 0;
    return (int64_t)calls;
}

static int64_t inquire(struct inquiry *inquiry)
{
    const struct question *question = inquiry->question;
    const char *arrow = name_find_arrow(question->name);
    int64_t answer = lookup_find(&inquiry->callees, span_trimmed(span_of(question->name)),
                                 arrow ? NULL : question->message);
    if (answer == FTRACE_UNKNOWN_NAME && arrow) {
        answer = count_edge(inquiry, arrow);
    } else if (answer < 0 && arrow) {
        lookup_find(&inquiry->callees, span_trimmed(span_of(question->name)), question->message);
    } else if (!answer) {
        answer = (int64_t)sum_over(&inquiry->callees, question->calls_of);
        if (question->message)
            find_callers(inquiry);
    }
    if (answer >= 0 && question->message)
        list_callers(inquiry, question->message);
    return answer;
}

int64_t question_answer(const struct question *question)
{
    uint32_t limit = function_id_limit();
    size_t size = limit * (sizeof(uint64_t) + 2 * sizeof(uint32_t));
    uint64_t *by_caller = os_allocate(size);
    if (!by_caller)
        return refuse(question, "ftrace has no memory");
    uint32_t *marks = (uint32_t *)(by_caller + limit);
    struct inquiry inquiry = {
        question, {marks, limit, 0}, {marks + limit, limit, 0}, by_caller, false};
    int64_t answer = inquire(&inquiry);
    os_free(by_caller, size);
    return answer;
}
