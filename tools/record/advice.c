#include "record/advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "naming/rule.h"
#include "record/host.h"
#include "runtime/session_layout.h"

void advice_say(const struct record_options *options, const char *format, ...)
{
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    options->notify(text.message);
}

bool advice_name_fits(const char *name, const struct trace_function *function)
{
    struct named named = {function->name,
                          function->short_name,
                          function->file,
                          function->line,
                          function->kind == FUNCTION_GUEST,
                          false};
    return name_selects(name, &named);
}

static void report_unmatched(const struct record_options *options,
                             const struct function_table *table, const char *option,
                             const char *name, bool needs_times)
{
    bool is_matched = false;
    for (size_t f = 0; f < table->functions.count; f++) {
        const struct trace_function *function = &table->functions.items[f];
        if (!advice_name_fits(name, function))
            continue;
        if (!needs_times || !(function->excluded || function->kind == FUNCTION_SAMPLED))
            return;
        is_matched = true;
    }
    advice_say(options,
               is_matched ? "%s '%s' matched only functions that were excluded, or have no sites."
                          : "%s '%s' matched no function. Check its spelling, or widen it with *.",
               option, name);
}

void advice_on_patterns(const struct record_options *options, const struct function_table *table)
{
    if (!table->functions.count)
        return;
    for (size_t i = 0; i < options->include_count; i++)
        report_unmatched(options, table, "--include", options->include[i], false);
    for (size_t i = 0; i < options->exclude_count; i++)
        report_unmatched(options, table, "--exclude", options->exclude[i], false);
    for (size_t i = 0; i < options->trigger_count; i++)
        report_unmatched(options, table, "--trigger", options->triggers[i].name, true);
}

void advice_on_no_calls(const struct record_options *options, const struct function_table *table)
{
    const char *reason = "none of its instrumented functions ran.";
    if (!table->functions.count)
        reason = host_advice.not_built;
    else if (options->paused)
        reason = host_advice.paused;
    else if (options->include_count || options->exclude_count)
        reason = "--include and --exclude left out every function that ran.";
    const char *for_scripts = table->functions.count ? ""
                              : options->guest       ? host_advice.no_guest
                                                     : host_advice.try_profile;
    advice_say(options, "%s made no traced calls: %s%s", options->command[0], reason, for_scripts);
}
