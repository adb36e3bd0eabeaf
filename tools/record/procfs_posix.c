#include "record/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "runtime/attach_layout.h"

static pid_list list_numbers(const char *path)
{
    pid_list list = {0};
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        uint32_t number = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (number)
            *ARRAY_ADD(list) = number;
    }
    if (folder)
        closedir(folder);
    return list;
}

bool procfs_is_ours(void)
{
    char self[16] = {0};
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

bool procfs_is_whole(void)
{
    return procfs_is_ours() && access("/proc/1/status", R_OK) == 0;
}

pid_list procfs_descriptors(void)
{
    return list_numbers("/proc/self/fd");
}

pid_list procfs_processes(void)
{
    return list_numbers("/proc");
}

pid_list procfs_threads(uint32_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/task", pid);
    return list_numbers(path);
}

char *procfs_read(uint32_t tid, const char *name)
{
    char path[64], *text = NULL;
    snprintf(path, sizeof path, "/proc/%u/%s", tid, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    bool is_empty = getdelim(&text, &(size_t){0}, 0, file) < 0;
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (is_empty || failure) {
        free(text);
        text = failure ? NULL : memory_text("", 0);
    }
    errno = failure;
    return text;
}

/* The kernel escapes line breaks in the one field that a process chooses, which is the first. */
const char *procfs_field(const char *status, const char *name)
{
    char label[32];
    int length = snprintf(label, sizeof label, "\n%s:\t", name);
    const char *found = status ? strstr(status, label) : NULL;
    return found ? found + length : "";
}

/* The last number on the field's line. */
static uint32_t read_number(uint32_t tid, const char *name)
{
    char *status = procfs_read(tid, "status");
    const char *at = procfs_field(status, name);
    uint32_t number = 0;
    for (char *end; *at && *at != '\n'; at = end + (end == at))
        number = (uint32_t)strtoul(at, &end, 10);
    free(status);
    return number;
}

uint32_t procfs_own_id(uint32_t tid)
{
    return read_number(tid, "NSpid");
}

/* We adopt orphans, so a chain that breaks as a parent ends is whole at the next try. */
static bool descends_from_us(uint32_t pid)
{
    for (int tries = 0; tries < 3; tries++)
        for (uint32_t at = pid; (at = read_number(at, "PPid"));)
            if (at == (uint32_t)getpid())
                return true;
    return false;
}

pid_list procfs_descendants(void)
{
    pid_list all = procfs_processes();
    struct map parents = {0};
    for (size_t i = 0; i < all.count; i++) {
        uint32_t parent = read_number(all.items[i], "PPid");
        if (parent)
            map_put(&parents, all.items[i], parent);
    }
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++) {
        uint64_t at = all.items[i], last = at;
        for (size_t steps = 0; at && steps <= parents.count && (at != (uint64_t)getpid() || !steps);
             steps++)
            at = map_get(&parents, last = at);
        /* A chain that ends anywhere but at init or the kernel was broken as we read. */
        if (at ? at == (uint64_t)getpid() : last > 2 && descends_from_us(all.items[i]))
            all.items[kept++] = all.items[i];
    }
    map_free(&parents);
    all.count = kept;
    return all;
}

bool procfs_names_segment(const char *path)
{
    static const char file[] = "/memfd:" ATTACH_FILE_NAME;
    return strncmp(path, "/SYSV", strlen("/SYSV")) == 0 || strncmp(path, file, strlen(file)) == 0;
}

/* A segment's id is its inode number. */
uint64_t procfs_find_segment(const char *maps, int segment)
{
    char inode[16];
    size_t length = (size_t)snprintf(inode, sizeof inode, " %u", (unsigned)segment);
    for (const char *at = maps; at && (at = strstr(at, " /")); at++) {
        if (!procfs_names_segment(at + 1))
            continue;
        const char *end = at;
        while (end > maps && end[-1] == ' ')
            end--;
        if ((size_t)(end - maps) >= length && memcmp(end - length, inode, length) == 0) {
            const char *before = memrchr(maps, '\n', (size_t)(end - maps));
            return strtoull(before ? before + 1 : maps, NULL, 16);
        }
    }
    return 0;
}

bool procfs_may_hold(uint32_t pid, int segment)
{
    pid_list threads = procfs_threads(pid);
    bool is_known = false, holds = false;
    /* A thread that has ended lists nothing, though others may run on. */
    for (size_t i = 0; i < threads.count && !is_known; i++) {
        char *maps = procfs_read(threads.items[i], "maps");
        is_known = maps ? *maps : errno != ENOENT && errno != ESRCH;
        holds =
            is_known && (maps ? procfs_find_segment(maps, segment) != 0 : descends_from_us(pid));
        free(maps);
    }
    free(threads.items);
    return holds;
}
