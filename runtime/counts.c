/* The API for counts in tests. Counters only ever rise, since other threads may be adding to them:
 * a count is the difference between two sums. */
#include <ftrace.h>
#include <stdlib.h>

#include "callers.h"
#include "control.h"
#include "counters.h"
#include "loss.h"
#include "os.h"
#include "question.h"
#include "runtime.h"

struct sums {
    uint64_t *by_id;
    uint32_t count;
};

static struct sums at_begin, latest;
/* Each beginning starts a period, which lasts until it is discarded or the next begins. */
static volatile ftrace_period period, last_period;
static bool has_callers;

static bool take_sums(struct sums *sums)
{
    uint32_t count = function_id_limit();
    if (count != sums->count) {
        struct sums old = *sums;
        PUBLISH(sums->count, 0);
        PUBLISH(sums->by_id, os_allocate(count * sizeof *sums->by_id));
        PUBLISH(sums->count, sums->by_id ? count : 0);
        if (old.by_id)
            os_free(old.by_id, old.count * sizeof *old.by_id);
    }
    if (sums->by_id)
        counters_sum(sums->by_id, count);
    else
        loss_add(LOSS_MEMORY);
    return sums->by_id != NULL;
}

/* Frames that are open get no exit once their sites are off, so callers.h must be told first. */
static void stop_counting(struct thread *thread)
{
    callers_end();
    if (wishes.counts_for_program)
        take_sums(&latest);
    wishes.counts_for_program = wishes.follows_callers = false;
    control_apply(thread);
}

struct beginning {
    bool wants_callers;
    ftrace_period period;
};

static void begin(struct thread *thread, void *argument)
{
    struct beginning *beginning = argument;
    process_lock();
    control_seek(thread);
    callers_end();
    /* A budget turns off the exits of some functions. */
    const struct recording *recording = plan_in_force->recording;
    has_callers = beginning->wants_callers && !(recording && recording->budget);
    wishes.counts_for_program = true;
    wishes.follows_callers = has_callers;
    control_apply(thread);
    take_sums(&at_begin);
    beginning->period = period = ++last_period;
    if (has_callers)
        callers_begin((uint32_t)(period % UINT32_MAX) + 1);
    process_unlock();
}

static ftrace_period begin_period(bool wants_callers)
{
    struct beginning beginning = {wants_callers, 0};
    runtime_init();
    thread_run(begin, &beginning);
    return beginning.period;
}

OS_EXPORT void ftrace_count_begin(void)
{
    begin_period(false);
}

OS_EXPORT ftrace_period ftrace_count_begin_with_callers(void)
{
    return begin_period(true);
}

/* With a period, only if that is the current one, which it then discards. */
static void end(struct thread *thread, void *argument)
{
    const ftrace_period *discarded = argument;
    process_lock();
    control_seek(thread);
    if (!discarded || *discarded == period) {
        stop_counting(thread);
        period = discarded ? 0 : period;
    }
    process_unlock();
}

OS_EXPORT void ftrace_count_end(void)
{
    thread_run(end, NULL);
}

OS_EXPORT void ftrace_count_discard(ftrace_period discarded)
{
    thread_run(end, &discarded);
}

OS_EXPORT ftrace_period ftrace_count_period(void)
{
    return period;
}

static uint64_t calls_of(uint32_t id)
{
    if (id >= latest.count)
        return 0;
    return latest.by_id[id] - (id < at_begin.count ? at_begin.by_id[id] : 0);
}

struct request {
    const char *name;
    int64_t least, most; /* the message is for an answer outside these, or an error */
    enum { NO_MESSAGE, MESSAGE_IF_OUTSIDE, MESSAGE_ALWAYS } wants;
    int64_t answer;
    const char *message;
};

static const char *reason_for_no_counts(void)
{
    if (loss_all() & LOSS_CODE_NOT_WRITABLE)
        return "the process may not change its own code. Build with "
               "-fplugin-arg-ftrace-sites=branch";
    if (loss_all() & LOSS_BREAKPOINT)
        return "a debugger's breakpoint covers a site. Set it past the function's first "
               "instruction";
    if (loss_all() & (LOSS_MEMORY | LOSS_FUNCTIONS | LOSS_NEWER_ABI))
        return "ftrace ran out of memory or ids, or met code built by a newer ftrace";
    if (loss_all() & LOSS_GUEST_HOOK)
        return "the VM's adapter has missed calls, as when the program sets a hook of its own";
    return period        ? NULL
           : last_period ? "the ftrace::Counter that counted them is gone"
                         : "ftrace_count_begin() has not been called";
}

static void add_expectation(struct message *message, const struct request *request)
{
    long long least = request->least, most = request->most, last = most == INT64_MAX ? least : most;
    message_add(message, "%s: expected ", request->name);
    if (least != most && least != INT64_MIN && most != INT64_MAX)
        message_add(message, "%lld to ", least);
    else if (least != most)
        message_add(message, "%s", most == INT64_MAX ? "at least " : "at most ");
    message_add(message, "%lld call%s, counted %lld.", last, last == 1 ? "" : "s",
                (long long)request->answer);
}

static void answer_locked(struct request *request, char *buffer)
{
    struct message message = {buffer, 0};
    const char *reason = reason_for_no_counts();
    const struct recording *recording = plan_in_force->recording;
    struct question question = {request->name, calls_of,
                                has_callers && !(recording && recording->budget), NULL};
    if (!reason)
        request->answer = question_answer(&question);
    request->message = NULL;
    bool is_inside = request->answer >= request->least && request->answer <= request->most;
    if (!request->wants ||
        (request->wants == MESSAGE_IF_OUTSIDE && request->answer >= 0 && is_inside))
        return;
    request->message = buffer;
    *buffer = 0;
    if (reason) {
        message_add(&message, "cannot count the calls of %s: %s.", request->name, reason);
        return;
    }
    if (request->answer >= 0 && request->wants == MESSAGE_IF_OUTSIDE) {
        add_expectation(&message, request);
        message_add(&message, " ");
    }
    size_t length = message.length;
    question.message = &message;
    question_answer(&question);
    if (length && message.length == length && buffer[length - 1] == ' ')
        buffer[length - 1] = 0;
}

static void answer(struct thread *thread, void *argument)
{
    process_lock();
    if (wishes.counts_for_program)
        take_sums(&latest);
    answer_locked(argument, thread->message);
    process_unlock();
}

static struct request ask(const char *name, int64_t least, int64_t most, int wants)
{
    struct request request = {name ? name : "",
                              least,
                              most,
                              wants,
                              FTRACE_NOT_COUNTING,
                              "cannot count calls: ftrace has no memory."};
    runtime_init();
    thread_run(answer, &request);
    return request;
}

OS_EXPORT int64_t ftrace_calls(const char *name)
{
    return ask(name, 0, 0, NO_MESSAGE).answer;
}

struct count_of {
    ftrace_function function;
    int64_t answer;
};

static void answer_by_id(struct thread *thread, void *argument)
{
    (void)thread;
    struct count_of *count = argument;
    process_lock();
    if (wishes.counts_for_program)
        take_sums(&latest);
    if (!reason_for_no_counts())
        count->answer = count->function ? (int64_t)calls_of(count->function) : FTRACE_UNKNOWN_NAME;
    process_unlock();
}

OS_EXPORT int64_t ftrace_function_calls(ftrace_function function)
{
    struct count_of count = {function, FTRACE_NOT_COUNTING};
    runtime_init();
    thread_run(answer_by_id, &count);
    return count.answer;
}

OS_EXPORT int64_t ftrace_calls_explained(const char *name, const char **text)
{
    struct request request = ask(name, 0, 0, MESSAGE_ALWAYS);
    *text = request.message;
    return request.answer;
}

OS_EXPORT const char *ftrace_calls_outside(const char *name, int64_t least, int64_t most)
{
    return ask(name, least, most, MESSAGE_IF_OUTSIDE).message;
}

OS_EXPORT const char *ftrace_calls_mismatch(const char *name, int64_t expected)
{
    return ask(name, expected, expected, MESSAGE_IF_OUTSIDE).message;
}

OS_EXPORT void ftrace_fail(const char *message, const char *file, int line)
{
    char buffer[MESSAGE_SIZE];
    struct message place = {buffer, 0};
    message_add(&place, "%s:%d: ftrace: ", file, line);
    os_complain(buffer);
    os_complain(message);
    os_complain("\n");
    abort();
}
