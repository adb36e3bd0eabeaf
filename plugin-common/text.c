#include "text.h"

#include <libiberty.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *ftrace_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        xmalloc_failed(strlen(format));
    va_end(arguments);
    return text;
}

char *ftrace_quoted(const char *text)
{
    char *quoted = xmalloc(4 * strlen(text) + sizeof "\"\""), *out = quoted;
    *out++ = '"';
    for (const unsigned char *in = (const unsigned char *)text; *in; in++) {
        if (*in < ' ' || *in > '~' || *in == '"' || *in == '\\')
            out += sprintf(out, "\\%03o", *in);
        else
            *out++ = (char)*in;
    }
    memcpy(out, "\"", sizeof "\"");
    return quoted;
}
