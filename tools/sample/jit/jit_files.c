#include "sample/jit/jit_files.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_TIME_STEP_NS = 20000000 }; /* a file's time can be this far behind */

/* Anyone may write to /tmp, so only a fresh, plain file of our own will do. */
static void try_open(const struct jit_files *files, struct jit_file *file, const char *path)
{
    int descriptor = file->path ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return;
    struct stat status;
    uint64_t slack = (uint64_t)(FILE_TIME_STEP_NS * files->timebase->ticks_per_ns);
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        (geteuid() && status.st_uid != geteuid()) ||
        timebase_file_tick(files->timebase, status.st_mtim) + slack < files->start_tick) {
        close(descriptor);
        return;
    }
    char *real = realpath(path, NULL);
    file->path = real ? real : memory_text(path, strlen(path));
    file->descriptor = descriptor;
}

void jit_files_inherit(struct jit_files *files, const struct jit_files *parent)
{
    const char *path = parent->dump.path ? parent->dump.path : parent->parents_path;
    files->parents_path = path ? memory_text(path, strlen(path)) : NULL;
}

void jit_files_see_mapping(struct jit_files *files, const char *path)
{
    bool is_parents = files->parents_path && strcmp(path, files->parents_path) == 0;
    if (!is_parents && fnmatch("*/jit-[0-9]*.dump", path, 0) == 0)
        try_open(files, &files->dump, path);
}

void jit_files_seek(struct jit_files *files)
{
    char path[64];
    sprintf(path, "/proc/%u/cwd/jit-%u.dump", files->pid, files->pid);
    try_open(files, &files->dump, path);
    sprintf(path, "jit-%u.dump", files->pid);
    try_open(files, &files->dump, path);
    sprintf(path, "/tmp/jit-%u.dump", files->pid);
    try_open(files, &files->dump, path);
    sprintf(path, "/tmp/perf-%u.map", files->pid);
    try_open(files, &files->map, path);
    if (files->parents_path)
        try_open(files, &files->shared_dump, files->parents_path);
}

static uint64_t dump_tick(const struct jit_files *files, const struct jit_file *file, uint64_t time)
{
    return file->parser.counts_cycles ? time : timebase_tick(files->timebase, time);
}

/* A time in the future is by some other clock, and says no more than a perf map would. */
static void take_dump_entry(void *context, const struct jit_entry *entry)
{
    struct jit_files *files = context;
    const struct timebase *timebase = files->timebase;
    if (entry->pid != files->pid && (entry->pid || files->followed != &files->dump))
        return;
    uint64_t tick = dump_tick(files, files->followed, entry->time);
    if (entry->name && tick > timebase_tick(timebase, timebase->now.ns + (uint64_t)60e9))
        jit_name(files->jit, entry, timebase->now.tick);
    else
        jit_change(files->jit, entry, tick);
}

static void take_map_entry(void *context, const struct jit_entry *entry)
{
    struct jit_files *files = context;
    jit_name(files->jit, entry, files->map_tick);
}

/* Reads no further than the file reached at first, so that no writer can keep us here. */
static void follow(struct jit_files *files, struct jit_file *file, jit_parse *parse,
                   void (*take)(void *context, const struct jit_entry *entry), bool is_end)
{
    struct stat status;
    if (!file->path || fstat(file->descriptor, &status) != 0)
        return;
    files->followed = file;
    file->parser.take = take;
    file->parser.context = files;
    if (file == &files->map)
        files->map_tick = timebase_file_tick(files->timebase, status.st_mtim);
    uint64_t size = (uint64_t)status.st_size;
    if (size < file->offset && file == &files->map)
        file->offset = 0; /* it is being written afresh */
    for (size_t done = 1; done && file->offset <= size && !file->parser.has_given_up;) {
        uint8_t piece[JIT_PIECE_BYTES];
        ssize_t got = pread(file->descriptor, piece, MIN(sizeof piece, size - file->offset),
                            (off_t)file->offset);
        if (got < 0)
            return;
        done = parse(&file->parser, piece, (size_t)got, is_end && file->offset + got == size);
        file->offset += done;
    }
}

static bool is_sound(const struct jit_file *file)
{
    return file->path && !file->parser.has_given_up;
}

void jit_files_read(struct jit_files *files, bool is_end)
{
    follow(files, &files->shared_dump, jitdump_parse, take_dump_entry, false);
    follow(files, &files->dump, jitdump_parse, take_dump_entry, is_end);
    /* A jitdump says all that a perf map does, and when. */
    if (!is_sound(&files->dump))
        follow(files, &files->map, perf_map_parse, take_map_entry, is_end);
}

uint64_t jit_files_known_until(const struct jit_files *files)
{
    const struct jit_file *file = files->dump.path ? &files->dump : &files->shared_dump;
    return is_sound(file) ? dump_tick(files, file, file->parser.latest_time) : UINT64_MAX;
}

char *jit_files_warning(struct jit_files *files)
{
    struct jit_file *both[] = {&files->dump, &files->map};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (both[i]->parser.fault && !both[i]->was_reported) {
            both[i]->was_reported = true;
            return memory_format("%s is malformed: %s. The code that %s describes is unnamed.",
                                 both[i]->path, both[i]->parser.fault,
                                 both[i]->parser.has_given_up ? "the rest" : "such a line");
        }
    }
    return NULL;
}

void jit_files_close(struct jit_files *files)
{
    struct jit_file *all[] = {&files->dump, &files->shared_dump, &files->map};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i]->path)
            close(all[i]->descriptor);
        free(all[i]->path);
    }
    free(files->parents_path);
}
