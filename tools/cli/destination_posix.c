#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/destination.h"
#include "cli/message.h"

static const char *volatile unfinished;

void destination_abandon(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void remove_and_end(int number)
{
    destination_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_at_any_end(const char *path)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
    unfinished = path;
    atexit(destination_abandon);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], remove_and_end) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

struct destination destination_open(const char *path, const struct trace *trace)
{
    struct destination destination = {path, .stream = stdout};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return destination;
    struct stat old, input;
    bool exists = stat(path, &old) == 0;
    for (size_t i = 0; exists && i < trace->files.count; i++)
        if (stat(trace->files.items[i].path, &input) == 0 && input.st_dev == old.st_dev &&
            input.st_ino == old.st_ino)
            die("%s is the trace itself. Give -o another name.", path);
    if (!exists || S_ISREG(old.st_mode)) {
        char *real = realpath(path, NULL); /* so that a link stays a link */
        destination.target = real ? real : memory_text(path, strlen(path));
        destination.temporary = memory_format("%s.%d.tmp", destination.target, (int)getpid());
    }
    destination.stream =
        destination.temporary ? fopen(destination.temporary, "wbx") : fopen(path, "wb");
    if (!destination.stream)
        die("cannot write %s: %s", path, strerror(errno));
    remove_at_any_end(destination.temporary);
    if (exists && destination.temporary)
        fchmod(fileno(destination.stream), old.st_mode & 0777);
    return destination;
}

void destination_close(struct destination *destination)
{
    if (fflush(destination->stream) != 0 || ferror(destination->stream) ||
        (destination->stream != stdout && fclose(destination->stream) != 0) ||
        (destination->temporary && rename(destination->temporary, destination->target) != 0)) {
        int cause = errno;
        destination_abandon();
        die("cannot write %s: %s", destination->path, strerror(cause));
    }
    unfinished = NULL;
    free(destination->temporary);
    free(destination->target);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool destination_show(const char *path)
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
