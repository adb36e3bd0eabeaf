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

/* NULL if the glob matches no function. */
static const struct trace_function *first_match(const struct function_table *table,
                                                const char *glob)
{
    for (size_t i = 0; i < table->functions.count; i++)
        if (advice_name_fits(glob, &table->functions.items[i]))
            return &table->functions.items[i];
    return NULL;
}

void arguments_advise(const struct record_options *options, const struct shared *shared,
                      const struct function_table *table)
{
    for (size_t i = 0; table->functions.count && i < options->args_count; i++) {
        const char *glob = options->args[i];
        if (has_matched(shared->session, glob))
            continue;
        const struct trace_function *function = first_match(table, glob);
        if (!function)
            advice_say(options,
                       "--args '%s' matched no function. Check its spelling, or widen it with *.%s",
                       glob, options->libcalls.count ? "" : "\nFor one of libc's, add --libcalls.");
        else if (function->kind == FUNCTION_GUEST || !function->line)
            advice_say(options,
                       "--args '%s' kept no values: ftrace knows the signature only of common "
                       "functions of libc,\nand of those built with -fplugin-arg-ftrace-args.",
                       glob);
        else
            advice_say(options,
                       "--args '%s' kept no values: what it matches has none, or was not built to "
                       "give them.\nAdd -fplugin-arg-ftrace-args to the compile flags, after the "
                       "plugin, and rebuild.",
                       glob);
    }
}
