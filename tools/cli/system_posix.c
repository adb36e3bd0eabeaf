#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/system.h"

void system_prepare_output(void)
{
    signal(SIGPIPE, SIG_DFL);
}

bool system_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

size_t system_terminal_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

bool system_is_file(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
}

bool system_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool system_replace_file(const char *path, const void *content, size_t size)
{
    char *real = realpath(path, NULL); /* so that a link stays a link */
    struct stat old;
    bool existed = real && stat(real, &old) == 0;
    if (existed && !S_ISREG(old.st_mode)) {
        free(real);
        errno = EINVAL;
        return false;
    }
    char *temporary = memory_format("%s.%d.tmp", real ? real : path, (int)getpid());
    FILE *file = fopen(temporary, "wbx");
    bool done = false;
    if (file) {
        done = fwrite(content, 1, size, file) == size &&
               (!existed || fchmod(fileno(file), old.st_mode & 0777) == 0);
        done = fclose(file) == 0 && done && rename(temporary, real ? real : path) == 0;
    }
    int cause = errno;
    if (file && !done)
        unlink(temporary);
    free(temporary);
    free(real);
    errno = cause;
    return done;
}

uint64_t system_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
