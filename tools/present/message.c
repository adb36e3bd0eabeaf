#include "present/message.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "present/progress.h"
#include "present/system.h"

int message_failure_status = STATUS_BAD_INPUT;
void (*message_on_death)(const char *message);

static void print(bool is_last, const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    progress_clear();
    if (is_last && message_on_death)
        message_on_death(text);
    fflush(stdout);
    const char *prefix = "ftrace: ";
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        char *printable = text_printable(line + strspn(line, " "));
        fprintf(stderr, "%s%s\n", prefix, printable);
        free(printable);
        prefix = "        ";
    }
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(false, format, arguments);
    va_end(arguments);
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(true, format, arguments);
    va_end(arguments);
    stop();
}

void stop(void)
{
    system_exit(message_failure_status);
}

void message_out_of_memory(void)
{
    fputs("ftrace: out of memory.\n", stderr);
    exit(message_failure_status); /* whose handlers remove an unfinished file */
}
