#include "launches.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf_modules.h"
#include "os.h"
#include "session_layout.h"

static char setting[64], preload[128]; /* the second is our file's name, as LD_PRELOAD has it */

const char *launches_value(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *at = *environment, *wanted = name;
        for (; *wanted && *at == *wanted; at++)
            wanted++;
        if (!*wanted && *at == '=')
            return at + 1;
    }
    return "";
}

/* libc's string functions may be the program's, or a sanitizer's, and are not ready yet. */
void launches_init(void)
{
    const char *session = launches_value(linux_first_environment, SESSION_VARIABLE);
    for (size_t i = 0; session[i] && i + 1 < sizeof setting && os_may_write_files(); i++)
        ((volatile char *)setting)[i] = session[i];
    size_t length = 0;
    for (const char *at = launches_value(linux_first_environment, "LD_PRELOAD"); *at && *at != ':';
         at++)
        if (length + 1 < sizeof preload)
            ((volatile char *)preload)[length++] = *at;
}

bool launches_begins_with(const char *text, const char *start)
{
    for (; *start && *text == *start; text++)
        start++;
    return !*start;
}

bool launches_contains(const char *text, const char *part)
{
    while (*text && !launches_begins_with(text, part))
        text++;
    return launches_begins_with(text, part);
}

static long open_program(const char *path)
{
    if (LINUX_CALL(faccessat, AT_FDCWD, path, X_OK) != 0)
        return -1;
    return LINUX_CALL(openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static long search_for_program(const char *name)
{
    char path[PATH_MAX];
    const char *folders = launches_value(environ, "PATH");
    long file = -1;
    for (const char *at = *folders ? folders : "/bin:/usr/bin"; file < 0 && *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        if (length + strlen(name) + 3 <= sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, length), length ? "/" : "./"), name);
            file = open_program(path);
        }
        at += length;
    }
    return file;
}

static bool is_instrumented(const char *image, size_t size)
{
    const ElfW(Ehdr) *header = (const void *)image;
    if (size < sizeof *header || memcmp(image, ELFMAG, SELFMAG) != 0 ||
        image[EI_CLASS] != ELFCLASS64 || header->e_phoff > size ||
        header->e_phnum > (size - header->e_phoff) / sizeof(ElfW(Phdr)))
        return false;
    const ElfW(Phdr) *segment = (const void *)(image + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++, segment++)
        if (segment->p_type == PT_NOTE && segment->p_offset <= size &&
            segment->p_filesz <= size - segment->p_offset &&
            elf_next_module(image + segment->p_offset,
                            image + segment->p_offset + segment->p_filesz))
            return true;
    return false;
}

static bool brings_the_runtime(const char *image, size_t size)
{
    return memmem(image, size, "libftrace.so", sizeof "libftrace.so") ||
           memmem(image, size, SESSION_VARIABLE, sizeof SESSION_VARIABLE);
}

static bool needs_asan(const char *image, size_t size)
{
    return memmem(image, size, "libasan.so", strlen("libasan.so"));
}

struct program {
    bool is_there, is_setuid, has_sites, passes;
};

/* `test` reads the whole file, so it is tried only on one with sites. It may be NULL. */
static struct program examine(const char *path, bool searches,
                              bool (*test)(const char *image, size_t size))
{
    long file =
        searches && !launches_contains(path, "/") ? search_for_program(path) : open_program(path);
    if (file < 0)
        return (struct program){0};
    struct stat status = {0};
    LINUX_CALL(fstat, file, &status);
    size_t size = (size_t)status.st_size;
    char *image = linux_mapped(LINUX_CALL(mmap, 0, size, PROT_READ, MAP_PRIVATE, file, 0));
    LINUX_CALL(close, file);
    struct program program = {S_ISREG(status.st_mode), status.st_mode & (S_ISUID | S_ISGID),
                              .has_sites = image && is_instrumented(image, size)};
    program.passes = program.has_sites && test && test(image, size);
    if (image)
        os_free(image, size);
    return program;
}

enum launched launches_examine(const char *path, bool searches)
{
    struct program program = path ? examine(path, searches, needs_asan) : (struct program){0};
    if (program.has_sites && !program.is_setuid && !program.passes)
        return LAUNCHED_TAKES_PRELOAD;
    return program.is_there ? LAUNCHED_OTHER : LAUNCHED_NOTHING;
}

struct session *launches_borrow_session(void)
{
    if (!*setting)
        return NULL;
    char *nonce;
    long id = strtol(setting, &nonce, 10);
    struct session *session = linux_mapped(LINUX_CALL(shmat, id, 0, 0));
    if (!session ||
        (session->magic == SESSION_MAGIC && session->nonce == strtoull(nonce, NULL, 16)))
        return session;
    LINUX_CALL(shmdt, session);
    return NULL;
}

static void mark(enum loss loss)
{
    struct session *session = launches_borrow_session();
    if (!session)
        return;
    session->losses |= loss;
    LINUX_CALL(shmdt, session);
}

void launches_check(const char *path, bool searches, char *const *environment)
{
    if (!*setting || !path)
        return;
    bool has_session = launches_begins_with(launches_value(environment, SESSION_VARIABLE), setting);
    if (has_session && launches_contains(launches_value(environment, "LD_PRELOAD"), preload))
        return;
    struct program program = examine(path, searches, has_session ? brings_the_runtime : NULL);
    if (program.is_there && !program.passes)
        mark(program.has_sites ? LOSS_UNSEEN_PROGRAM : DOUBT_UNSEEN_PROGRAM);
}
