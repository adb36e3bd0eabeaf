#include "view/source.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"

enum { MAX_FILE_SIZE = 64 << 20, MAX_TOTAL_SIZE = 8 << 20, MAX_LINES = 1000, MAX_LINE_SIZE = 400 };

struct source_file {
    char *text;
    ARRAY(char *) lines; /* into `text`, without their ends */
    bool is_newer;       /* than the recording */
};

/* A trace can name any path, so only plain files are read. */
static struct source_file read_source(const char *path, uint64_t recorded_unix_ns)
{
    struct source_file file = {0};
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                    status.st_size <= MAX_FILE_SIZE;
    FILE *stream = is_plain ? fopen(path, "rb") : NULL;
    if (!stream)
        return file;
    file.is_newer = (uint64_t)status.st_mtime > recorded_unix_ns / 1000000000;
    file.text = memory_new((size_t)status.st_size + 1, 1);
    size_t size = fread(file.text, 1, (size_t)status.st_size, stream);
    fclose(stream);
    if (strlen(file.text) < size) /* a program, and not its source */
        return file;
    char *at = file.text + (strncmp(file.text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    while (*at) {
        *ARRAY_ADD(file.lines) = at;
        char *end = at + strcspn(at, "\r\n");
        at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
    }
    return file;
}

static size_t indent_of(const char *line)
{
    return strspn(line, " \t");
}

/* One past the last line of the function that begins at `first`. This goes by indentation, which
 * serves for braces, for `end` and for Python. */
static size_t end_of(const struct source_file *file, size_t first)
{
    char *const *lines = file->lines.items;
    const char *brace = strrchr(lines[first], '}');
    if (brace && !strchr(brace, '{') && !strchr(brace, ')'))
        return first + 1;
    size_t limit = MIN(file->lines.count, first + MAX_LINES), indent = indent_of(lines[first]);
    bool is_block = *lines[first] && lines[first][strlen(lines[first]) - 1] == ':' &&
                    !strchr(lines[first], '{');
    for (size_t at = first + 1; at < limit; at++) {
        const char *text = lines[at] + indent_of(lines[at]);
        if (!*text || indent_of(lines[at]) > indent)
            continue;
        if (*text == '}' || strcmp(text, "end") == 0 || strncmp(text, "end)", 4) == 0)
            return at + 1;
        if (is_block && *text != '#')
            return at;
    }
    return limit;
}

static void add_line(struct bytes *texts, const char *line)
{
    char spaced[MAX_LINE_SIZE + 8];
    size_t size = 0;
    for (; *line && size < MAX_LINE_SIZE; line++) {
        do
            spaced[size++] = (char)(*line == '\t' ? ' ' : *line);
        while (*line == '\t' && size % 4);
    }
    spaced[size] = '\0';
    char *printable = text_printable(spaced);
    bytes_print(texts, "%s%s\n", printable, *line ? "…" : "");
    free(printable);
}

static int compare_files(const void *left, const void *right)
{
    return strcmp((*(const struct trace_function *const *)left)->file,
                  (*(const struct trace_function *const *)right)->file);
}

struct bytes source_section(const struct trace *trace, const struct digest *digest, uint32_t row)
{
    ARRAY(const struct trace_function *) wanted = {0};
    ARRAY_RESERVE(wanted, 1);
    for (size_t i = 0; i < trace->functions.count; i++)
        if (digest->row_of.items[i] != NO_ROW &&
            (row == EVERY_ROW || digest->row_of.items[i] == row))
            *ARRAY_ADD(wanted) = &trace->functions.items[i];
    qsort(wanted.items, wanted.count, sizeof *wanted.items, compare_files);

    struct bytes section = {0}, texts = {0};
    struct pack_table table = {0};
    for (size_t i = 0; i < wanted.count && texts.count < MAX_TOTAL_SIZE;) {
        const char *path = wanted.items[i]->file;
        struct source_file file = read_source(path, trace->files.items->started_unix_ns);
        for (; i < wanted.count && strcmp(wanted.items[i]->file, path) == 0; i++) {
            const struct trace_function *function = wanted.items[i];
            if (!function->line || function->line > file.lines.count ||
                texts.count >= MAX_TOTAL_SIZE)
                continue;
            PACK_ROW(&table, digest->row_of.items[function - trace->functions.items],
                     file.is_newer);
            for (size_t at = function->line - 1, end = end_of(&file, at); at < end; at++)
                add_line(&texts, file.lines.items[at]);
            bytes_add_text(&texts, "");
        }
        free(file.text);
        free(file.lines.items);
    }
    pack_table(&section, &table);
    bytes_add(&section, texts.items, texts.count);
    free(texts.items);
    free(wanted.items);
    pack_compress(&section);
    return section;
}
