#include "cli/expectations_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "analysis/rebind.h"
#include "base/bytes.h"
#include "base/text.h"
#include "present/destination.h"
#include "present/message.h"
#include "present/system.h"

static char *read_text(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        die("cannot read %s: %s.", path, strerror(errno));
    struct bytes text = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));) {
        if (memchr(block, 0, size))
            die("%s is not a file of expectations, which is UTF-8 text. If it is UTF-16, save it "
                "as UTF-8.",
                path);
        bytes_add(&text, block, size);
        if (size < sizeof block)
            break;
    }
    if (ferror(file))
        die("cannot read %s: %s.", path, strerror(errno));
    fclose(file);
    bytes_add_text(&text, "");
    return (char *)text.items;
}

/* Blanks out, in place, what editors add unseen: byte-order marks and no-break spaces. */
static void blank_invisibles(char *line)
{
    static const char *const invisibles[] = {"\ufeff", "\u00a0", "\u200b", "\x1a"};
    for (size_t i = 0; i < COUNT_OF(invisibles); i++)
        for (char *at = line; (at = strstr(at, invisibles[i]));)
            memset(at, ' ', strlen(invisibles[i]));
}

char *expectations_read(const char *path, check_list *checks)
{
    char *text = read_text(path);
    for (size_t offset = 0, number = 1; text[offset]; number++) {
        size_t length = strcspn(text + offset, "\r\n");
        char *line = memory_text(text + offset, length);
        blank_invisibles(line);
        char first = line[strspn(line, " \t")];
        if (first && first != '#') {
            struct check check = {.path = path, .line = number, .offset = offset};
            if (!expectation_parse(line, &check.expectation))
                die("%s:%zu: '%.200s' is not an expectation, such as 'parse == 3' or "
                    "'main -> grow <= 10'.",
                    path, number, line);
            *ARRAY_ADD(*checks) = check;
        }
        free(line);
        offset += length;
        offset += text[offset] == '\r';
        offset += text[offset] == '\n';
    }
    return text;
}

/* `mentions` are those of its subject: a function, or a caller and a callee. */
static void rename_subject(struct check *check, const struct mention *mentions, size_t count)
{
    const char *names[2];
    for (size_t i = 0; i < count; i++) {
        if (mentions[i].is_gone)
            die("%s:%zu: the lambda %s seems to be gone, and another has its number. Remove or "
                "correct the lines that name it.",
                check->path, check->line, mentions[i].text);
        names[i] = mentions[i].new_text ? mentions[i].new_text : mentions[i].text;
        check->is_renamed |= mentions[i].new_text != NULL;
    }
    if (!check->is_renamed)
        return;
    char *subject =
        count == 2 ? memory_format("%s -> %s", names[0], names[1]) : memory_format("%s", names[0]);
    say("%s:%zu: guessing that %s is now %s.", check->path, check->line, check->expectation.subject,
        subject);
    free(check->expectation.subject);
    check->expectation.subject = subject;
}

void expectations_rebind(const char *path, const struct counts *counts, check_list *checks)
{
    struct mention *mentions = memory_new(2 * checks->count, sizeof *mentions), *next = mentions;
    uint8_t *sizes = memory_new(checks->count, 1);
    for (size_t i = 0; i < checks->count; i++) {
        const struct expectation *expected = &checks->items[i].expectation;
        if (checks->items[i].path != path)
            continue;
        const char *name = expected->subject, *arrow = counts_arrow(counts, name);
        if (arrow) {
            next++->text = text_trimmed(name, (size_t)(arrow - name));
            name = arrow + 2;
        }
        *next++ = (struct mention){text_trimmed(name, strlen(name)), expected->count,
                                   !arrow && expected->relation == EQUAL};
        sizes[i] = arrow ? 2 : 1;
    }
    rebind(counts, mentions, (size_t)(next - mentions));
    for (size_t i = 0, at = 0; i < checks->count; at += sizes[i++])
        if (sizes[i])
            rename_subject(&checks->items[i], &mentions[at], sizes[i]);
    for (struct mention *mention = mentions; mention < next; mention++) {
        free(mention->text);
        free(mention->new_text);
    }
    free(sizes);
    free(mentions);
}

size_t expectations_update(const char *path, const char *text, check_list *checks)
{
    struct destination file = {0};
    size_t copied = 0, changed = 0;
    for (struct check *check = checks->items; check < checks->items + checks->count; check++) {
        struct expectation *expectation = &check->expectation;
        bool is_recounted = expectation->relation == EQUAL && expectation->count != check->actual;
        if (check->path != path || !(is_recounted || check->is_renamed))
            continue;
        if (!changed++)
            file = destination_open(path);
        if (check->is_renamed) {
            fwrite(text + copied, 1, check->offset + expectation->subject_start - copied,
                   file.stream);
            fputs(expectation->subject, file.stream);
            copied = check->offset + expectation->subject_end;
        }
        if (!is_recounted)
            continue;
        fwrite(text + copied, 1, check->offset + expectation->count_start - copied, file.stream);
        fprintf(file.stream, "%" PRIu64, check->actual);
        copied = check->offset + expectation->count_end;
        say("%s:%zu: %s == %" PRIu64 " is now %" PRIu64 ".", path, check->line,
            expectation->subject, expectation->count, check->actual);
        expectation->count = check->actual;
    }
    if (changed) {
        fputs(text + copied, file.stream);
        destination_close(&file);
    }
    return changed;
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void need_replaceable(const char *path)
{
    if (!system_exists(path))
        return;
    check_list old = {0};
    free(expectations_read(path, &old));
    for (size_t i = 0; i < old.count; i++)
        free(old.items[i].expectation.subject);
    free(old.items);
}

size_t expectations_write(const char *path, struct counts *counts, bool with_edges)
{
    need_replaceable(path);
    const struct trace *trace = counts->selection->trace;
    char **names = memory_new(trace->functions.count, sizeof *names);
    ARRAY(char *) lines = {0};
    size_t unknown = 0;
    for (uint32_t i = 0; i < trace->functions.count; i++) {
        if (!counts->calls[i] || !function_is_counted(&trace->functions.items[i]))
            continue;
        if (counts->untimed.is_unknown && counts->untimed.is_unknown[i]) {
            unknown++;
            continue;
        }
        names[i] = names_unique(&counts->names, i);
        *ARRAY_ADD(lines) = memory_format("%s == %" PRIu64 "\n", names[i], counts->calls[i]);
    }
    if (!lines.count)
        die("the trace has no calls, so there is nothing to write to %s.", path);
    for (size_t i = 0; with_edges && i < counts_edges(counts)->count; i++) {
        const struct edge *edge = &counts->edges.items[i];
        if (edge->caller == NO_FUNCTION || !names[edge->caller] || !names[edge->callee])
            continue;
        struct error error;
        uint64_t calls;
        if (!edges_exact_calls(&counts->edges, trace, &counts->untimed, edge->caller, edge->callee,
                               &calls, &error))
            unknown++;
        else
            *ARRAY_ADD(lines) = memory_format("%s -> %s == %" PRIu64 "\n", names[edge->caller],
                                              names[edge->callee], calls);
    }
    if (unknown)
        say("counts left out, because a budget made them estimates: %s. Record without it to get "
            "them.",
            text_count(unknown).text);
    qsort(lines.items, lines.count, sizeof *lines.items, compare_lines);

    struct destination file = destination_open(path);
    fputs("# Call counts, for `ftrace check TRACE --expect FILE`.\n", file.stream);
    for (size_t i = 0; i < lines.count; i++) {
        fputs(lines.items[i], file.stream);
        free(lines.items[i]);
    }
    destination_close(&file);
    for (size_t i = 0; i < trace->functions.count; i++)
        free(names[i]);
    free(names);
    free(lines.items);
    return lines.count;
}
