#include "sample/source/mapped.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* START-END rwxp OFFSET DEVICE INODE PATH */
struct mapping mapped_parse(char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + (*line == '-'), &line, 16);
    if (strlen(line) > 6) {
        mapping.is_writable = line[2] == 'w';
        mapping.is_code = line[3] == 'x';
        mapping.offset = strtoull(line + 6, &line, 16);
        line += strspn(line, " ");
        mapping.inode = strtoull(line + strcspn(line, " "), &line, 10);
    }
    mapping.path = line + strspn(line, " ");
    mapping.path[strcspn(mapping.path, "\n")] = 0;
    return mapping;
}

struct mappings mapped_list(uint32_t tid)
{
    char path[32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%u/maps", tid);
    struct mappings mappings = {0};
    FILE *list = fopen(path, "re");
    for (size_t room = 0; list && getline(&line, &room, list) > 0;) {
        struct mapping mapping = mapped_parse(line);
        mapping.path = memory_text(mapping.path, strlen(mapping.path));
        *ARRAY_ADD(mappings) = mapping;
    }
    free(line);
    if (list)
        fclose(list);
    return mappings;
}

void mapped_free(struct mappings *mappings)
{
    for (size_t i = 0; i < mappings->count; i++)
        free(mappings->items[i].path);
    free(mappings->items);
    *mappings = (struct mappings){0};
}

/* Frees a path that does not lead to one. */
static char *if_file(char *path, struct stat *status)
{
    if (path && stat(path, status) == 0 && S_ISREG(status->st_mode))
        return path;
    free(path);
    return NULL;
}

/* Anyone may reach a deleted program, and only root a deleted library. */
static char *find_deleted(uint32_t tid, const char *path, uint64_t address)
{
    char *source = memory_format("/proc/%u/exe", tid), program[PATH_MAX] = "";
    if (readlink(source, program, sizeof program - 1) > 0 && strcmp(program, path) == 0)
        return source;
    free(source);
    source = NULL;
    struct mappings mappings = mapped_list(tid);
    for (size_t i = 0; i < mappings.count && !source; i++)
        if (address >= mappings.items[i].start && address < mappings.items[i].end)
            source = memory_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid,
                                   mappings.items[i].start, mappings.items[i].end);
    mapped_free(&mappings);
    return source;
}

char *mapped_source(uint32_t tid, const char *path, uint64_t address)
{
    struct stat theirs, ours;
    if (strstr(path, MAPPED_DELETED))
        return if_file(find_deleted(tid, path, address), &theirs);
    char *inside = if_file(memory_format("/proc/%u/root%s", tid, path), &theirs);
    char *outside = if_file(memory_format("%s", path), &ours);
    /* The plain path outlasts the process. */
    bool is_plain =
        !inside || (outside && theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino);
    free(is_plain ? inside : outside);
    return is_plain ? outside : inside;
}
