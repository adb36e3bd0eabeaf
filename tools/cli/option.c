#include "cli/option.h"

#include <stdarg.h>
#include <stdio.h>

#include "present/message.h"

const char *options_command;

void options_reject(const char *format, ...)
{
    char text[sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    die("%s See `ftrace %s --help`.", text, options_command);
}
