#include "record/arguments.h"

#include "record/advice.h"

/* The program may have written anything there. */
static bool has_matched(const struct session *session, const char *glob)
{
    size_t size = strlen(glob) + 1;
    for (size_t at = 0; at + size < sizeof session->filters; at++)
        if ((uint8_t)session->filters[at] == (FILTER_VALUES | FILTER_MATCHED) &&
            memcmp(session->filters + at + 1, glob, size) == 0)
            return true;
    return false;
}

void arguments_advise(const struct record_options *options, const struct shared *shared,
                      const struct function_table *table)
{
    for (size_t i = 0; table->functions.count && i < options->args_count; i++) {
        const char *glob = options->args[i];
        if (has_matched(shared->session, glob))
            continue;
        advice_say(options,
                   "--args '%s' matched no function that has values to give. Check its spelling, "
                   "or\nadd -fplugin-arg-ftrace-args to the compile flags, after the plugin, and "
                   "rebuild.",
                   glob);
    }
}
