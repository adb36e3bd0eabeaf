#include "record/advice.h"

#include <stdarg.h>
#include <stdio.h>

#include "naming/rule.h"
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

static void report_unmatched(const struct record_options *options,
                             const struct function_table *table, const char *option,
                             const char *const *globs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_matched = false;
        for (size_t f = 0; f < table->functions.count && !is_matched; f++) {
            const struct trace_function *function = &table->functions.items[f];
            struct named named = {function->name,
                                  function->short_name,
                                  function->file,
                                  function->line,
                                  function->kind == FUNCTION_GUEST,
                                  false};
            is_matched = name_selects(globs[i], &named);
        }
        if (!is_matched)
            advice_say(options,
                       "%s '%s' matched no function. Check its spelling, or widen it with *.",
                       option, globs[i]);
    }
}

void advice_on_patterns(const struct record_options *options, const struct function_table *table)
{
    if (!table->functions.count)
        return;
    report_unmatched(options, table, "--include", options->include, options->include_count);
    report_unmatched(options, table, "--exclude", options->exclude, options->exclude_count);
}

void advice_on_no_calls(const struct record_options *options, const struct function_table *table)
{
    const char *reason = "none of its instrumented functions ran.";
    if (!table->functions.count)
        reason =
            "it was not built with the plugin.\n"
            "Add $(ftrace flags) to its compile flags and rebuild. A static program also links "
            "with\n$(ftrace flags --libs --static); a setuid one cannot be recorded.";
    else if (options->paused)
        reason = "recording stayed paused, or its regions made no calls.\n"
                 "Mark a region with FTRACE_PROFILE, or send SIGUSR2 to the recorder.";
    else if (options->include_count || options->exclude_count)
        reason = "--include and --exclude left out every function that ran.";
    const char *for_scripts =
        table->functions.count ? ""
        : options->guest ? "\nNor did an interpreter run that --guest has an adapter for: CPython "
                           "3.11 to 3.15, or the\nRuby and Lua that ftrace was built for."
                         : "\nFor a Python, Ruby or Lua script, add --guest auto. `ftrace profile` "
                           "does that, and also\nsamples programs that were not rebuilt.";
    advice_say(options, "%s made no traced calls: %s%s", options->command[0], reason, for_scripts);
}
