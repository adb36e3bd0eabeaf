#include "analysis/rebind.h"

#include "analysis/align.h"
#include "analysis/shorten.h"

/* A text that may have lost its function, with all its mentions. */
struct stray {
    struct mention **mentions;
    size_t count;
    char *family; /* a name for all the functions that it could have become */
    struct align_item item;
    uint32_t function; /* that it names now, or NO_FUNCTION */
};

struct heir {
    uint32_t function, line;
    bool is_taken; /* by a name that is no stray */
    struct align_item item;
};

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = *(struct mention *const *)left, *b = *(struct mention *const *)right;
    int order = strcmp(a->text, b->text);
    return order ? order : b->knows_calls - a->knows_calls;
}

static int compare_strays(const void *left, const void *right)
{
    const struct stray *a = left, *b = right;
    int order = strcmp(a->family, b->family);
    order = order ? order : larger_first(b->item.number, a->item.number);
    return order ? order : compare_mentions(a->mentions, b->mentions);
}

static int compare_heirs(const void *left, const void *right)
{
    const struct heir *a = left, *b = right;
    int order = larger_first(b->item.number, a->item.number);
    order = order ? order : larger_first(b->line, a->line);
    return order ? order : larger_first(b->function, a->function);
}

/* NULL if the text is not C++, or is a sum. A line is left out, since edits move functions. */
static char *family_of(const char *text)
{
    struct name_query query;
    name_query_read(&query, span_of(text), false);
    for (size_t i = query.count; i-- && !query.is_sum;) {
        const struct name_reading *reading = &query.readings[i];
        char *family = span_size(reading->path) ? shorten_to_family(reading->path.at) : NULL;
        if (!family)
            continue;
        char *whole = memory_format("%.*s%s%s(*)", (int)span_size(reading->file), reading->file.at,
                                    span_size(reading->file) ? ":" : "", family);
        free(family);
        return whole;
    }
    return NULL;
}

/* A file does not have the order of overloads in the source, so those go by their calls. */
static int compare_stray_calls(const void *left, const void *right)
{
    return larger_first(((const struct stray *)left)->item.own.calls,
                        ((const struct stray *)right)->item.own.calls);
}

static int compare_heir_calls(const void *left, const void *right)
{
    const struct heir *a = left, *b = right;
    return a->item.own.calls != b->item.own.calls
               ? larger_first(a->item.own.calls, b->item.own.calls)
               : compare_heirs(a, b);
}

static void rebind_family(const struct counts *counts, const struct heir *functions,
                          struct stray *strays, size_t count)
{
    function_list family = names_matches(&counts->names, strays->family);
    struct heir *heirs = memory_new(family.count, sizeof *heirs);
    size_t heir_count = 0;
    for (size_t i = 0; i < family.count; i++)
        if (!functions[family.items[i]].is_taken)
            heirs[heir_count++] = functions[family.items[i]];
    if (!strays->item.number)
        qsort(strays, count, sizeof *strays, compare_stray_calls);
    qsort(heirs, heir_count, sizeof *heirs,
          strays->item.number ? compare_heirs : compare_heir_calls);

    struct align_item *items = memory_new(count + heir_count, sizeof *items);
    for (size_t i = 0; i < count + heir_count; i++)
        items[i] = i < count ? strays[i].item : heirs[i - count].item;
    size_t *partners = align(items, count, items + count, heir_count);
    for (size_t i = 0; i < count; i++) {
        uint32_t heir = partners[i] == ALIGN_UNPAIRED ? NO_FUNCTION : heirs[partners[i]].function;
        for (size_t m = 0; m < strays[i].count && heir != strays[i].function; m++) {
            struct mention *mention = strays[i].mentions[m];
            mention->is_gone = heir == NO_FUNCTION;
            mention->new_text = mention->is_gone ? NULL : names_unique(&counts->names, heir);
        }
    }
    free(partners);
    free(items);
    free(heirs);
    free(family.items);
}

static struct heir *list_functions(const struct counts *counts)
{
    const struct trace *trace = counts->selection->trace;
    struct heir *heirs = memory_new(trace->functions.count, sizeof *heirs);
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        const struct trace_function *function = &trace->functions.items[i];
        heirs[i] = (struct heir){
            i, function->line, false,
            align_item(function->name, counts->calls[i], function_is_counted(function))};
    }
    align_share_calls(&heirs->item, trace->functions.count, sizeof *heirs);
    return heirs;
}

void rebind(const struct counts *counts, struct mention *mentions, size_t count)
{
    struct mention **sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &mentions[i];
    qsort(sorted, count, sizeof *sorted, compare_mentions);

    struct heir *functions = list_functions(counts);
    struct stray *strays = memory_new(count, sizeof *strays);
    size_t stray_count = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct mention *mention = sorted[first];
        while (end < count && strcmp(sorted[end]->text, mention->text) == 0)
            end++;
        function_list found = names_matches(&counts->names, mention->text);
        struct align_item item = align_item(mention->text, mention->calls, mention->knows_calls);
        char *family = found.count <= (item.number != 0) ? family_of(mention->text) : NULL;
        if (family)
            strays[stray_count++] = (struct stray){&sorted[first], end - first, family, item,
                                                   found.count ? found.items[0] : NO_FUNCTION};
        else if (found.count == 1)
            functions[found.items[0]].is_taken = true;
        free(found.items);
    }
    align_share_calls(&strays->item, stray_count, sizeof *strays);
    qsort(strays, stray_count, sizeof *strays, compare_strays);
    for (size_t first = 0, end = 0; first < stray_count; first = end) {
        while (end < stray_count && strcmp(strays[end].family, strays[first].family) == 0)
            end++;
        rebind_family(counts, functions, &strays[first], end - first);
    }
    for (size_t i = 0; i < stray_count; i++)
        free(strays[i].family);
    free(strays);
    free(functions);
    free(sorted);
}
