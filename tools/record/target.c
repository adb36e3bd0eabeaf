#include "record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool target_open(struct target *target, const char *path, struct error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *target = (struct target){.path = path, .was_created = file >= 0};
    if (file < 0 && errno == EEXIST)
        file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    target->file = file < 0 ? NULL : fdopen(file, "wb");
    return target->file ||
           fail(error, "cannot write %s: %s. Name another file with -o.", path, strerror(errno));
}

void target_begin(struct target *target)
{
    /* This fails for a pipe or a device, which has nothing to empty. */
    if (ftruncate(fileno(target->file), 0) != 0)
        errno = 0;
}

void target_abandon(struct target *target)
{
    fclose(target->file);
    if (target->was_created)
        unlink(target->path);
}

static bool is_the_target(const struct target *target, const char *path)
{
    struct stat ours, theirs;
    return fstat(fileno(target->file), &ours) == 0 && stat(path, &theirs) == 0 &&
           ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

bool target_snapshot(const struct target *target, struct writer *writer, const char *path,
                     const struct writer_end *end, struct error *error)
{
    struct stat status;
    if (is_the_target(target, path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return fail(error, "cannot write a snapshot to %s: give it a regular file of its own.",
                    path);
    char *temporary = memory_format("%s.%d.part", path, getpid());
    FILE *snapshot = fopen(temporary, "wbxe");
    int failure = errno;
    if (snapshot) {
        bool can_reread = fstat(fileno(target->file), &status) == 0 && S_ISREG(status.st_mode);
        FILE *so_far = can_reread ? fopen(target->path, "rbe") : NULL;
        failure = writer_snapshot(writer, so_far, snapshot, end);
        if (so_far)
            fclose(so_far);
        if ((fclose(snapshot) != 0 && !failure) || (!failure && rename(temporary, path) != 0))
            failure = errno;
        if (failure)
            unlink(temporary);
    }
    free(temporary);
    return !failure || fail(error, "cannot write the snapshot %s: %s.", path, strerror(failure));
}

char *target_snapshot_path(const struct target *target, unsigned number)
{
    static const char suffix[] = ".ftrace";
    size_t length = strlen(target->path), suffix_length = sizeof suffix - 1;
    if (length > suffix_length && strcmp(target->path + length - suffix_length, suffix) == 0)
        length -= suffix_length;
    return memory_format("%.*s.%u%s", (int)length, target->path, number, suffix);
}
