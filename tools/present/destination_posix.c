#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "present/destination.h"
#include "present/message.h"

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
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    unfinished = path;
    atexit(destination_abandon);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], remove_and_end) == SIG_IGN)
            signal(endings[i], SIG_IGN);
}

bool destination_is(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

struct destination destination_open(const char *path)
{
    struct destination destination = {path};
    struct stat old;
    bool exists = stat(path, &old) == 0;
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
