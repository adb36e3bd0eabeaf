#include "analysis/describe.h"

#include <string.h>

#include "base/text.h"

void owned_texts_free(owned_texts texts)
{
    for (size_t i = 0; i < texts.count; i++)
        free(texts.items[i]);
    free(texts.items);
}

static char *made_printable(char *text)
{
    char *printable = text_printable(text);
    free(text);
    return printable;
}

const char *describe_kind(enum function_kind kind)
{
    static const char *const kinds[FUNCTION_KINDS] = {"native", "guest", "sampled"};
    return kinds[kind];
}

char *describe_command(const struct trace_file *file)
{
    if (!file->command.count)
        return text_printable(file->path);
    return made_printable(text_shell_line(file->command.items, file->command.count));
}

static char *describe_status(int status)
{
    return status < 0 ? memory_format("killed by signal %u", -(unsigned)status)
                      : memory_format("exit status %d", status);
}

char *describe_ending(const struct trace_file *file)
{
    return file->has_exit_status ? describe_status(file->exit_status) : memory_format("not known");
}

char *describe_process_ending(const struct trace_process *process)
{
    enum ended how = process->ending.how;
    if (how == ENDED_WITH_STATUS)
        return describe_status(process->ending.status);
    return memory_format(how == ENDED_BY_EXEC   ? "exec"
                         : how == ENDED_BY_EXIT ? "exit()"
                                                : "not known");
}

static void add_remark(owned_texts *remarks, const struct trace *trace,
                       const struct trace_file *file, const char *heading, const char *sentence)
{
    bool merged = trace->files.count > 1;
    *ARRAY_ADD(*remarks) = made_printable(
        memory_format("%s%s%s%s", heading, merged ? file->path : "", merged ? ": " : "", sentence));
}

owned_texts describe_remarks(const struct trace *trace)
{
    owned_texts remarks = {0};
    for (size_t f = 0; f < trace->files.count; f++) {
        const struct trace_file *file = &trace->files.items[f];
        for (size_t i = 0; i < file->problems.count; i++)
            add_remark(&remarks, trace, file, "Incomplete: ", file->problems.items[i]);
        if (file->clock == TRACE_CLOCK_SAMPLED) {
            char *bound = memory_format(
                "times are right to %s for 99%% of the run, and to %s at worst. Counts are exact.",
                text_duration(file->error_ns).text, text_duration(file->worst_error_ns).text);
            add_remark(&remarks, trace, file, "Sampled clock: ", bound);
            free(bound);
        }
        if (file->policies.count)
            add_remark(&remarks, trace, file, "Budget: ",
                       "hot, tiny functions were counted and not timed. Their calls are exact, and "
                       "their times and callers are estimated.");
        for (size_t i = 0; i < file->notes.count; i++)
            add_remark(&remarks, trace, file, "Note: ", file->notes.items[i]);
    }
    return remarks;
}

static int compare_names_and_files(const void *left, const void *right)
{
    const struct trace_function *a = *(const struct trace_function *const *)left;
    const struct trace_function *b = *(const struct trace_function *const *)right;
    int order = (a->kind == FUNCTION_SAMPLED) - (b->kind == FUNCTION_SAMPLED);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->file, b->file);
}

static bool same_key(const struct trace_function *a, const struct trace_function *b,
                     enum label_key key)
{
    return (a->kind == FUNCTION_SAMPLED) == (b->kind == FUNCTION_SAMPLED) &&
           strcmp(a->name, b->name) == 0 && (key == KEY_NAME || strcmp(a->file, b->file) == 0);
}

owned_texts describe_functions(const struct trace *trace, enum label_key key)
{
    size_t count = trace->functions.count;
    const struct trace_function **sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &trace->functions.items[i];
    qsort(sorted, count, sizeof *sorted, compare_names_and_files);

    owned_texts labels = {memory_new(count, sizeof(char *)), count, count};
    for (size_t i = 0; i < count; i++) {
        const struct trace_function *function = sorted[i];
        const char *name = *function->name ? function->name : "(unnamed)";
        const char *mark = function->kind == FUNCTION_SAMPLED ? " [sampled]" : "";
        bool shared = (i && same_key(function, sorted[i - 1], key)) ||
                      (i + 1 < count && same_key(function, sorted[i + 1], key));
        labels.items[function - trace->functions.items] = made_printable(
            shared ? memory_format("%s (%s:%u)%s", name, function->file, function->line, mark)
                   : memory_format("%s%s", name, mark));
    }
    free(sorted);
    return labels;
}

char *describe_process(const struct trace *trace, uint32_t index)
{
    const struct trace_process *process = &trace->processes.items[index];
    struct trace_rank rank = trace->files.items[process->file].rank;
    return rank.count ? made_printable(memory_format("%s, rank %u", process->name, rank.number))
                      : text_printable(process->name);
}

char *describe_thread(const struct trace *trace, uint32_t index)
{
    const struct trace_thread *thread = &trace->threads.items[index];
    uint32_t pid = trace->processes.items[thread->process].pid;
    char *process = describe_process(trace, thread->process), *name = text_printable(thread->name);
    char *text = thread->tid == pid
                     ? memory_format("%s (%u)", process, pid)
                     : memory_format("%s (%u) / %s (%u)", process, pid, name, thread->tid);
    free(process);
    free(name);
    return text;
}
