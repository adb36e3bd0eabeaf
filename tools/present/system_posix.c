#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "present/system.h"

void system_prepare_output(void)
{
    signal(SIGPIPE, SIG_DFL);
}

/* Not exit(): a leak checker would turn the work left unfinished into another status. */
void system_exit(int status)
{
    _Exit(status);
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

char *system_own_path(void)
{
    return realpath("/proc/self/exe", NULL);
}

bool system_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool system_show(const char *path)
{
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        return false;
    char *absolute = realpath(path, NULL); /* which cannot pass for an option or an address */
    if (!absolute)
        return false;
    /* The browser outlives this command, so it keeps neither its pipes nor its session. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    char *words[] = {"xdg-open", absolute, NULL};
    bool started = posix_spawnp(NULL, words[0], &actions, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(absolute);
    return started;
}

uint64_t system_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
