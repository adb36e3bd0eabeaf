#include "sample/code/module_file.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static uint64_t identity_of(const char *path, const struct stat *status)
{
    uint64_t facts[] = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                        (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    return XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(facts, sizeof facts));
}

bool module_file_examine(struct module_file *file, const char *path, const char *runtime)
{
    bool is_vdso = strcmp(path, "[vdso]") == 0;
    if (!is_vdso && (path[0] != '/' || path[1] == '/'))
        return false;
    struct stat status = {0}, ours;
    bool is_file = path[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    *file = (struct module_file){
        .identity = identity_of(path, &status),
        .is_there = is_file || is_vdso,
        .is_runtime = stat(runtime, &ours) == 0 && ours.st_dev == status.st_dev &&
                      ours.st_ino == status.st_ino,
        .is_vdso = is_vdso,
        .serves_runtime = is_vdso || strncmp(basename(path), "libc.so", 7) == 0 ||
                          strncmp(basename(path), "ld-", 3) == 0,
    };
    return true;
}

/* The kernel gives us the same one. */
static int open_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    int copy = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (copy >= 0 &&
        write(copy, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0) {
        close(copy);
        return -1;
    }
    return copy;
}

int module_file_open(const struct module_file *file, const char *path)
{
    if (file->is_vdso)
        return open_vdso();
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 ||
        (fstat(descriptor, &status) == 0 && identity_of(path, &status) == file->identity))
        return descriptor;
    close(descriptor);
    return -1;
}
