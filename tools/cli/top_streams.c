#include "cli/top_streams.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/scratch.h"
#include "present/message.h"

struct top_streams top_streams_open(bool has_screen, int descriptors[3])
{
    descriptors[STDIN_FILENO] = STDIN_FILENO;
    descriptors[STDOUT_FILENO] = descriptors[STDERR_FILENO] = STDERR_FILENO;
    if (!has_screen)
        return (struct top_streams){0};
    /* A file and not a pipe, so that the command neither waits for us nor dies with us. */
    FILE *held = scratch_open();
    if (!held || fcntl(fileno(held), F_SETFL, O_APPEND) != 0 ||
        fcntl(fileno(held), F_SETFD, FD_CLOEXEC) != 0)
        die("cannot make a temporary file for the command's output: %s.", strerror(errno));
    descriptors[STDOUT_FILENO] = fileno(held);
    if (isatty(STDERR_FILENO))
        descriptors[STDERR_FILENO] = fileno(held);
    if (isatty(STDIN_FILENO) &&
        (descriptors[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0)
        die("cannot open /dev/null: %s.", strerror(errno));
    return (struct top_streams){.held = held};
}

char *top_streams_news(struct top_streams *streams)
{
    struct stat status;
    if (!streams->held || fstat(fileno(streams->held), &status) != 0 ||
        status.st_size == streams->seen)
        return NULL;
    streams->seen = status.st_size;
    char tail[1024];
    ssize_t end = pread(fileno(streams->held), tail, sizeof tail,
                        MAX(status.st_size - (off_t)sizeof tail, 0));
    while (end > 0 && (tail[end - 1] == '\n' || tail[end - 1] == '\r'))
        end--;
    ssize_t start = end;
    while (start > 0 && tail[start - 1] != '\n' && tail[start - 1] != '\r')
        start--;
    return end > 0 ? memory_text(tail + start, (size_t)(end - start)) : NULL;
}

void top_streams_release(struct top_streams *streams)
{
    char buffer[1 << 14];
    for (ssize_t size; streams->held && (size = pread(fileno(streams->held), buffer, sizeof buffer,
                                                      streams->printed)) > 0;) {
        fwrite(buffer, 1, (size_t)size, stdout);
        streams->printed += size;
    }
    fflush(stdout);
}
