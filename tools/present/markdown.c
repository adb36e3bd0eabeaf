#include "present/markdown.h"

#include <stdio.h>
#include <string.h>

void markdown_text(const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#@$!", *text))
            putchar('\\');
        putchar(*text);
    }
}

void markdown_code(const char *text)
{
    size_t longest = 0;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    if (!*text)
        return;
    for (size_t i = 0; i <= longest; i++)
        putchar('`');
    fputs(longest ? " " : "", stdout);
    for (; *text; text++) {
        if (*text == '|')
            putchar('\\');
        putchar(*text);
    }
    fputs(longest ? " " : "", stdout);
    for (size_t i = 0; i <= longest; i++)
        putchar('`');
}
