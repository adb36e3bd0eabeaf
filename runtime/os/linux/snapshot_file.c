#include "snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "draft.h"
#include "os.h"

/* 0, or why the snapshot may not take the place of what is there. */
static int check_place(const char *path)
{
    struct stat status = {0};
    if (LINUX_CALL(newfstatat, AT_FDCWD, path, &status, 0) != 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return SNAPSHOT_NOT_ITS_OWN;
    long file = LINUX_CALL(openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool is_owned = LINUX_CALL(flock, file, LOCK_EX | LOCK_NB) == -EWOULDBLOCK;
    LINUX_CALL(close, file);
    return is_owned ? SNAPSHOT_NOT_ITS_OWN : 0;
}

int os_snapshot_append(struct snapshot_file *file, uint64_t offset, const uint8_t *bytes,
                       size_t size)
{
    long descriptor = ((struct draft *)file)->file;
    /* Passing this limit would raise SIGXFSZ. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    LINUX_CALL(prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    if (offset + size > limit.rlim_cur)
        return EFBIG;
    for (long written; size; bytes += written, size -= (size_t)written)
        if ((written = LINUX_CALL(write, descriptor, bytes, size)) <= 0)
            return written ? (int)-written : EIO;
    return 0;
}

int os_snapshot_open(struct snapshot_file *file, const char *path)
{
    _Static_assert(sizeof(struct draft) <= sizeof *file, "size");
    int failure = check_place(path);
    return failure ? failure : draft_open((struct draft *)file, path);
}

int os_snapshot_close(struct snapshot_file *file, bool is_wanted)
{
    return draft_close((struct draft *)file, is_wanted);
}
