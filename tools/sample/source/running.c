#include "sample/source/running.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "sample/source/mapped.h"

static char *name_of(uint32_t tid)
{
    char path[32], name[32] = "";
    snprintf(path, sizeof path, "/proc/%u/comm", tid);
    FILE *file = fopen(path, "re");
    if (file && !fgets(name, sizeof name, file))
        *name = 0;
    if (file)
        fclose(file);
    return memory_text(name, strcspn(name, "\n"));
}

static bool report_code(struct source *source, uint32_t pid, uint32_t tid, uint64_t ns)
{
    struct mappings mappings = mapped_list(tid);
    for (size_t i = 0; i < mappings.count; i++) {
        const struct mapping *code = &mappings.items[i];
        if (code->is_code)
            source_post(source,
                        &(struct report){REPORT_MAPPED, pid, tid, .ns = ns, .address = code->start,
                                         .size = code->end - code->start, .offset = code->offset,
                                         .text = memory_format("%s", code->path),
                                         .file = mapped_source(tid, code->path, code->start)});
    }
    bool has_any = mappings.count;
    mapped_free(&mappings);
    return has_any;
}

/* The threads are listed first: one that a watched thread starts is watched already. */
void running_report(struct source *source, uint32_t pid, bool (*watch)(void *context, uint32_t tid),
                    void *context)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/task", pid);
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, NULL);
    uint64_t ns = source_now_ns();
    ARRAY(uint32_t) watched = {0};
    for (int i = 0; i < count; i++) {
        uint32_t tid = (uint32_t)strtoul(entries[i]->d_name, NULL, 10);
        if (tid && watch(context, tid))
            *ARRAY_ADD(watched) = tid;
        free(entries[i]);
    }
    bool has_code = false;
    for (size_t i = 0; i < watched.count; i++) {
        uint32_t tid = watched.items[i];
        if (!i)
            source_post(source,
                        &(struct report){REPORT_EXECED, pid, tid, .ns = ns, .text = name_of(pid)});
        source_post(source,
                    &(struct report){REPORT_RENAMED, pid, tid, .ns = ns, .text = name_of(tid)});
        has_code = has_code || report_code(source, pid, tid, ns);
    }
    free(watched.items);
    free(entries);
}
