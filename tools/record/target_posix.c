#include "record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHELL_DESCRIPTORS = 10 }; /* those that any shell can redirect */

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool leads_to(const char *path, int file)
{
    struct stat named, opened;
    return fstat(file, &opened) == 0 && stat(path, &named) == 0 && is_same_file(&named, &opened);
}

/* As after `-o /dev/stdout >> log`. */
static bool is_redirection_with_text(int file, const struct stat *status)
{
    struct stat other;
    for (int inherited = 0; inherited < SHELL_DESCRIPTORS && status->st_size; inherited++)
        if (inherited != file && fstat(inherited, &other) == 0 && is_same_file(&other, status))
            return true;
    return false;
}

/* NULL if the file is now ours alone; otherwise, why not. */
static const char *take_ownership(int file, const char *path)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if (is_redirection_with_text(file, &status))
        return "it is also the command's input or output, and is not empty";
    if ((flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || !leads_to(path, file))
        return "another recording is writing it";
    return NULL;
}

bool target_open(struct target *target, const char *path, struct error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *target = (struct target){.path = path, .was_created = file >= 0};
    if (file < 0 && errno == EEXIST)
        file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    const char *refusal = file < 0 ? strerror(errno) : take_ownership(file, path);
    if (file >= 0 && !refusal && !(target->file = fdopen(file, "wb")))
        refusal = strerror(errno);
    if (refusal && file >= 0)
        close(file);
    return !refusal ||
           fail(error, "cannot write %s: %s. Name another file with -o.", path, refusal);
}

/* Puts a new file, which we own, in the place of the one that we have open. */
static bool replace(const struct target *target, const struct stat *old)
{
    char *path = realpath(target->path, NULL);
    if (!path)
        return false;
    char *temporary = memory_format("%s.%d.part", path, getpid());
    int file = open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_done = file >= 0 && leads_to(path, fileno(target->file)) &&
                   fchown(file, old->st_uid, old->st_gid) == 0 &&
                   fchmod(file, old->st_mode & 0777) == 0 && flock(file, LOCK_EX) == 0 &&
                   rename(temporary, path) == 0 && dup3(file, fileno(target->file), O_CLOEXEC) >= 0;
    if (file >= 0 && !is_done)
        unlink(temporary);
    if (file >= 0)
        close(file);
    free(temporary);
    free(path);
    return is_done;
}

void target_begin(struct target *target)
{
    int file = fileno(target->file);
    struct stat status;
    /* Emptying the file would kill whoever has it mapped, so that is the last resort. */
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
        !replace(target, &status) && ftruncate(file, 0) != 0)
        errno = 0;
    /* A runtime that is told to write here waits for a shared lock, and then sees that it is ours.
     */
    flock(file, LOCK_SH | LOCK_NB);
}

void target_abandon(struct target *target)
{
    if (target->was_created)
        unlink(target->path);
    fclose(target->file);
}

bool target_is_replaceable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    int file = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    bool is_taken = file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (file >= 0)
        close(file);
    return S_ISREG(status.st_mode) && !is_taken;
}

int target_copy(const struct target *target, struct writer *writer, FILE *to,
                const struct writer_end *end)
{
    /* By its descriptor, since the program may have put some other file at the path. */
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(target->file));
    struct stat status;
    bool can_reread = fstat(fileno(target->file), &status) == 0 && S_ISREG(status.st_mode);
    FILE *so_far = can_reread ? fopen(link, "rbe") : NULL;
    int failure = writer_snapshot(writer, so_far, to, end);
    if (so_far)
        fclose(so_far);
    return failure;
}

int target_snapshot(const struct target *target, struct writer *writer, const char *path,
                    const struct writer_end *end)
{
    char *temporary = memory_format("%s.%d.part", path, getpid());
    FILE *snapshot = fopen(temporary, "wbxe");
    int failure = errno;
    if (snapshot) {
        failure = target_copy(target, writer, snapshot, end);
        if ((fclose(snapshot) != 0 && !failure) || (!failure && rename(temporary, path) != 0))
            failure = errno;
        if (failure)
            unlink(temporary);
    }
    free(temporary);
    return failure;
}
