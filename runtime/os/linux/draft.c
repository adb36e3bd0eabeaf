#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>

#include "os.h"

/* Too long for a thread's stack. */
struct draft_paths {
    char final[PATH_MAX], temporary[PATH_MAX + 32];
};

char *draft_put_number(char *to, unsigned long number)
{
    char *end = to + 1;
    for (unsigned long rest = number; rest /= 10;)
        end++;
    *end = 0;
    for (char *at = end; at > to; number /= 10)
        *--at = (char)('0' + number % 10);
    return end;
}

static int create(struct draft *draft)
{
    struct draft_paths *paths = draft->paths;
    char *end = stpcpy(stpcpy(paths->temporary, paths->final), ".");
    stpcpy(draft_put_number(end, os_thread_id()), ".part");
    draft->file =
        LINUX_CALL(openat, AT_FDCWD, paths->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (draft->file < 0)
        os_free(paths, sizeof *paths);
    return draft->file < 0 ? (int)-draft->file : 0;
}

int draft_open(struct draft *draft, const char *path)
{
    if (strlen(path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (!(draft->paths = os_allocate(sizeof *draft->paths)))
        return ENOMEM;
    stpcpy(draft->paths->final, path);
    return create(draft);
}

bool draft_open_beside(struct draft *draft, long file, const struct stat *status)
{
    char link[32];
    draft_put_number(stpcpy(link, "/proc/self/fd/"), (unsigned long)file);
    if (!status->st_nlink || !(draft->paths = os_allocate(sizeof *draft->paths)))
        return false;
    if (LINUX_CALL(readlinkat, AT_FDCWD, link, draft->paths->final, PATH_MAX - 1) <= 0) {
        os_free(draft->paths, sizeof *draft->paths);
        return false;
    }
    if (create(draft) != 0)
        return false;
    if (LINUX_CALL(fchown, draft->file, status->st_uid, status->st_gid) == 0 &&
        LINUX_CALL(fchmod, draft->file, status->st_mode & 0777) == 0)
        return true;
    draft_close(draft, false);
    return false;
}

int draft_close(struct draft *draft, bool is_wanted)
{
    struct draft_paths *paths = draft->paths;
    long result = LINUX_CALL(close, draft->file);
    if (is_wanted && result == 0)
        result = LINUX_CALL(renameat2, AT_FDCWD, paths->temporary, AT_FDCWD, paths->final, 0);
    if (!is_wanted || result != 0)
        LINUX_CALL(unlinkat, AT_FDCWD, paths->temporary, 0);
    os_free(paths, sizeof *paths);
    return (int)-result;
}
