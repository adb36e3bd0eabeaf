#include "record/shared.h"

#include <stdio.h>

#include "arch_clock.h"
#include "record/clocks.h"

static bool add_filters(struct session *session, size_t *used, char sign, const char *const *globs,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(globs[i]) + 2;
        if (size + 1 >= sizeof session->filters - *used)
            return false;
        snprintf(session->filters + *used, size, "%c%s", sign, globs[i]);
        *used += size;
    }
    return true;
}

bool shared_create(struct shared *shared, const struct record_options *options,
                   enum event_clock clock, struct error *error)
{
    *shared = (struct shared){.is_passed = subjects_are_running(&options->subjects),
                              .nonce = clocks_ns(CLOCK_REALTIME)};
    if (!shared_map(shared, error))
        return false;
    struct session *session = shared->session;
    size_t used = 0;
    bool do_fit = add_filters(session, &used, '+', options->include, options->include_count) &&
                  add_filters(session, &used, '-', options->exclude, options->exclude_count);
    used++;
    if (!do_fit || !add_filters(session, &used, '=', options->keep, options->keep_count) ||
        !add_filters(session, &used, FILTER_VALUES, options->args, options->args_count) ||
        !add_filters(session, &used, FILTER_LIBCALLS, options->libcalls.items,
                     options->libcalls.count))
        return fail(error, "the patterns pass the limit of 248 KiB in all. Use wider globs.");
    session->magic = session->end_magic = SESSION_MAGIC;
    session->protocol = SESSION_PROTOCOL;
    session->budget = (uint32_t)(options->budget * 1e6 + 0.5);
    session->nonce = shared->nonce;
    session->pool_chunks = shared->pool_chunks;
    session->clock = clock;
    session->reads_tapes = clock == EVENT_CLOCK_SAMPLED;
    memcpy(session->arch, ARCH_NAME, sizeof ARCH_NAME);
    session->counts_only = options->counts_only;
    session->starts_paused = options->paused;
    session->wants_code = options->sample;
    return true;
}

void shared_close(struct shared *shared)
{
    shared->session->is_closed = shared->is_closed = 1;
}
