/* Finds a process's jitdump or perf map, and follows it as it grows. */
#ifndef FTRACE_SAMPLE_JIT_FILES_H
#define FTRACE_SAMPLE_JIT_FILES_H

#include "sample/jit/jit.h"
#include "sample/timebase.h"

struct jit_file {
    char *path; /* NULL until it is found */
    int descriptor;
    uint64_t offset;
    struct jit_parser parser;
    bool was_reported;
};

/* Set the first group, and zero the rest. */
struct jit_files {
    struct jit *jit;
    const struct timebase *timebase;
    uint32_t pid;
    uint64_t start_tick; /* an older file is that of another process with this id */

    struct jit_file dump, map;
    /* A forked child may go on writing to the jitdump of its parent. */
    struct jit_file shared_dump;
    char *parents_path;
    const struct jit_file *followed; /* while one is being read */
    uint64_t map_tick;               /* when the map was last written */
};

void jit_files_inherit(struct jit_files *files, const struct jit_files *parent);
/* The process mapped this file, which is how a JIT says where its jitdump is. */
void jit_files_see_mapping(struct jit_files *files, const char *path);
/* Looks in the usual places. */
void jit_files_seek(struct jit_files *files);
/* Passes on what is new. `is_end` says that the process has ended. */
void jit_files_read(struct jit_files *files, bool is_end);
/* A JIT buffers its jitdump, so that changes after this tick may be still to come. */
uint64_t jit_files_known_until(const struct jit_files *files);
/* A sentence, to be freed, on a fault that has not been reported yet; or NULL. */
char *jit_files_warning(struct jit_files *files);
void jit_files_close(struct jit_files *files);

#endif
