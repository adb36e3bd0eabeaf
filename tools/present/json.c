#include "present/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

/* Members down to LINE_DEPTH get a line each, which gives a table one line to a row. */
enum { MAX_DEPTH = 8, LINE_DEPTH = 2 };

bool json_is_on_one_line;

static char closers[MAX_DEPTH];
static int depth;
static bool has_members;

static bool breaks_lines(void)
{
    return !json_is_on_one_line && depth <= LINE_DEPTH;
}

void json_key(const char *key)
{
    if (has_members)
        fputs(breaks_lines() ? "," : ", ", stdout);
    if (depth && breaks_lines())
        printf("\n%*s", 2 * depth, "");
    if (key)
        printf("\"%s\": ", key);
    has_members = true;
}

void json_open(const char *key, char bracket)
{
    json_key(key);
    putchar(bracket);
    closers[depth++] = bracket == '{' ? '}' : ']';
    has_members = false;
}

void json_close(void)
{
    if (has_members && breaks_lines())
        printf("\n%*s", 2 * (depth - 1), "");
    putchar(closers[--depth]);
    has_members = depth != 0;
    if (!depth)
        putchar('\n');
}

void json_text(const char *key, const char *text)
{
    json_key(key);
    text_write_json(stdout, text);
}

void json_texts(const char *key, const char *const *texts, size_t count)
{
    json_open(key, '[');
    for (size_t i = 0; i < count; i++)
        json_text(NULL, texts[i]);
    json_close();
}

void json_count(const char *key, uint64_t count)
{
    json_key(key);
    printf("%" PRIu64, count);
}

void json_real(const char *key, double number)
{
    json_key(key);
    printf(isfinite(number) ? "%.12g" : "null", number);
}

void json_bool(const char *key, bool value)
{
    json_key(key);
    fputs(value ? "true" : "false", stdout);
}
