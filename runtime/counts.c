/* The API for counts in tests. Counters only ever rise, since other threads may be adding to them:
 * a count is the difference between two sums. */
#include <ftrace.h>
#include <stdlib.h>

#include "control.h"
#include "counters.h"
#include "lookup.h"
#include "loss.h"
#include "os.h"
#include "runtime.h"

struct sums {
    uint64_t *by_id;
    uint32_t count;
};

static struct sums at_begin, latest;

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

static void set_counting(struct thread *thread, void *argument)
{
    bool is_counting = *(const bool *)argument;
    process_lock();
    control_seek(thread);
    if (wishes.counts_for_program && !is_counting)
        take_sums(&latest);
    wishes.counts_for_program = is_counting;
    control_apply(thread);
    if (is_counting)
        take_sums(&at_begin);
    process_unlock();
}

OS_EXPORT void ftrace_count_begin(void)
{
    runtime_init();
    thread_run(set_counting, &(bool){true});
}

OS_EXPORT void ftrace_count_end(void)
{
    thread_run(set_counting, &(bool){false});
}

static uint64_t calls_of(uint32_t id)
{
    if (id >= latest.count)
        return 0;
    return latest.by_id[id] - (id < at_begin.count ? at_begin.by_id[id] : 0);
}

struct question {
    const char *name;
    int64_t expected, answer;
    bool wants_message;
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
    return at_begin.by_id ? NULL : "ftrace_count_begin() has not been called";
}

static void explain(struct question *question, const char *reason, char *buffer)
{
    struct message message = {buffer, 0};
    question->message = buffer;
    if (reason) {
        message_add(&message, "cannot count the calls of %s: %s.", question->name, reason);
    } else if (question->answer < 0) {
        lookup_explain(question->name, question->answer, &message);
    } else {
        message_add(&message, "%s: expected %lld call%s, counted %lld.", question->name,
                    (long long)question->expected, question->expected == 1 ? "" : "s",
                    (long long)question->answer);
    }
}

static void answer(struct thread *thread, void *argument)
{
    struct question *question = argument;
    process_lock();
    if (wishes.counts_for_program)
        take_sums(&latest);
    const char *reason = reason_for_no_counts();
    if (!reason)
        question->answer = lookup_calls(question->name, calls_of);
    if (question->wants_message && (question->answer < 0 || question->answer != question->expected))
        explain(question, reason, thread->message);
    else
        question->message = NULL;
    process_unlock();
}

static struct question ask(const char *name, int64_t expected, bool wants_message)
{
    struct question question = {name ? name : "", expected, FTRACE_NOT_COUNTING, wants_message,
                                "cannot count calls: ftrace has no memory."};
    runtime_init();
    thread_run(answer, &question);
    return question;
}

OS_EXPORT int64_t ftrace_calls(const char *name)
{
    return ask(name, 0, false).answer;
}

OS_EXPORT const char *ftrace_calls_mismatch(const char *name, int64_t expected)
{
    return ask(name, expected, true).message;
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
