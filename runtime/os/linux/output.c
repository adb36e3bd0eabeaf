/* The file of a process with no recorder. Its users hold a shared lock on it through their mapping
 * of the header, which lasts exactly as long as they do and takes no descriptor. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "draft.h"
#include "event_layout.h"
#include "os.h"

static bool write_zeros(long file, uint64_t offset, size_t size)
{
    static const char zeros[4096];
    for (size_t done = 0; done < size; done += sizeof zeros)
        if (LINUX_CALL(pwrite64, file, zeros, sizeof zeros, offset + done) != sizeof zeros)
            return false;
    return true;
}

static void *map_new_part(long file, uint64_t offset, size_t size, void *address)
{
    /* Passing this limit would raise SIGXFSZ. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    LINUX_CALL(prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    if (offset + size > limit.rlim_cur)
        return NULL;
    long result = LINUX_CALL(fallocate, file, 0, offset, size);
    if (result != 0 && (result != -EOPNOTSUPP || !write_zeros(file, offset, size)))
        return NULL;
    return linux_mapped(LINUX_CALL(mmap, address, size, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | (address ? MAP_FIXED : 0), file, offset));
}

static size_t granule(void)
{
    return getauxval(AT_PAGESZ);
}

static struct raw_header *join(long file)
{
    struct raw_header seen = {0};
    if (LINUX_CALL(pread64, file, &seen, sizeof seen, 0) != sizeof seen ||
        memcmp(seen.magic, RAW_MAGIC, sizeof seen.magic) != 0 || seen.version != RAW_VERSION)
        return NULL;
    return map_new_part(file, 0, granule(), NULL);
}

/* As after `FTRACE_OUTPUT=/dev/stdout prog >> log`. */
static bool is_redirection(long file, const struct stat *status)
{
    enum { SHELL_DESCRIPTORS = 10 };
    struct stat other = {0};
    for (long inherited = 0; inherited < SHELL_DESCRIPTORS; inherited++)
        if (inherited != file && LINUX_CALL(fstat, inherited, &other) == 0 &&
            other.st_dev == status->st_dev && other.st_ino == status->st_ino)
            return true;
    return false;
}

static struct raw_header *start(long file, void (*describe)(struct raw_header *header))
{
    struct raw_header *header = map_new_part(file, 0, granule(), NULL);
    if (header)
        describe(header);
    LINUX_CALL(flock, file, LOCK_SH);
    return header;
}

/* An earlier trace gives way only to one that has started, and whoever has it mapped keeps it. It
 * is emptied only where no file can be made beside it. */
static struct raw_header *take_over(long file, void (*describe)(struct raw_header *header))
{
    struct stat old = {0};
    if (LINUX_CALL(fstat, file, &old) != 0 || !S_ISREG(old.st_mode) ||
        (old.st_size && is_redirection(file, &old)))
        return NULL;
    struct draft draft;
    if (!old.st_size || !draft_open_beside(&draft, file, &old))
        return LINUX_CALL(ftruncate, file, 0) == 0 ? start(file, describe) : NULL;
    struct raw_header *header = start(draft.file, describe);
    if (draft_close(&draft, header != NULL) != 0 && header) {
        os_free(header, granule());
        return LINUX_CALL(ftruncate, file, 0) == 0 ? start(file, describe) : NULL;
    }
    return header;
}

static bool leads_to(const char *path, long file)
{
    struct stat named = {0}, opened = {0};
    return LINUX_CALL(fstat, file, &opened) == 0 &&
           LINUX_CALL(newfstatat, AT_FDCWD, path, &named, 0) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

struct raw_header *os_output_open(const char *path, void (*describe)(struct raw_header *header))
{
    struct raw_header *header = NULL;
    /* Another process may replace the file while we wait for the lock. */
    bool is_current = false;
    for (int tries = 0; tries < 100 && !is_current; tries++) {
        long file = LINUX_CALL(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0)
            return NULL;
        bool is_first = LINUX_CALL(flock, file, LOCK_EX | LOCK_NB) != -EWOULDBLOCK;
        if (!is_first)
            LINUX_CALL(flock, file, LOCK_SH);
        if ((is_current = leads_to(path, file)))
            header = is_first ? take_over(file, describe) : join(file);
        LINUX_CALL(close, file);
    }
    return header;
}

void os_output_describe(struct raw_header *header)
{
    header->granule = (uint32_t)granule();
    struct utsname names;
    _Static_assert(sizeof header->host >= sizeof names.nodename, "the host's name must fit");
    if (LINUX_CALL(uname, &names) == 0)
        memcpy(header->host, names.nodename, sizeof names.nodename);
    long file = LINUX_CALL(openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    long size = LINUX_CALL(read, file, header->command, sizeof header->command - 1);
    header->command_size = size > 0 ? (uint32_t)size : 0;
    LINUX_CALL(close, file);
}

bool os_output_map(const char *path, uint64_t nonce, uint64_t offset, size_t size, void **window)
{
    if (!*window)
        *window = os_allocate(RAW_CHUNK_LIMIT);
    long file = LINUX_CALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    /* The path may lead to some other file by now. */
    uint64_t seen = ~nonce;
    LINUX_CALL(pread64, file, &seen, sizeof seen, offsetof(struct raw_header, nonce));
    bool is_mapped = *window && seen == nonce && map_new_part(file, offset, size, *window);
    LINUX_CALL(close, file);
    return is_mapped;
}
