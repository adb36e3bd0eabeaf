#include "analysis/near.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "naming/brief.h"

/* Copies in lower case, without wildcards, as much as fits. */
static size_t simplify(char to[NEAR_LENGTH], const char *text)
{
    size_t length = 0;
    for (; *text && length < NEAR_LENGTH - 1; text++)
        if (*text != '*' && *text != '?')
            to[length++] = (char)tolower((unsigned char)*text);
    to[length] = 0;
    return length;
}

struct near near_begin(const char *wanted, bool any)
{
    struct near near = {0};
    near.length = simplify(near.wanted, wanted);
    near.tolerance = any ? NEAR_LENGTH : MAX(near.length / 3, 1 + (near.length > 3));
    return near;
}

void near_consider(struct near *near, const char *name)
{
    char text[NEAR_LENGTH];
    size_t length = simplify(text, name);
    /* edits[i] turns the first i wanted letters into some stretch of `text` that ends here. */
    size_t edits[NEAR_LENGTH], least = near->length;
    for (size_t i = 0; i <= near->length; i++)
        edits[i] = i;
    for (size_t at = 0; at < length; at++) {
        size_t diagonal = 0;
        for (size_t i = 1; i <= near->length; i++) {
            size_t replaced = diagonal + (near->wanted[i - 1] != text[at]);
            diagonal = edits[i];
            edits[i] = MIN(replaced, MIN(edits[i], edits[i - 1]) + 1);
        }
        least = MIN(least, edits[near->length]);
    }
    if (least > near->tolerance)
        return;
    /* An edit weighs as much as four letters more or fewer. */
    size_t distance = 4 * least + MAX(length, near->length) - MIN(length, near->length);
    for (size_t i = 0; i < near->count; i++)
        if (strcmp(near->best[i].name, name) == 0)
            return;
    size_t at = near->count;
    for (; at && near->best[at - 1].distance > distance; at--)
        near->best[at] = near->best[at - 1];
    near->best[at].name = name;
    near->best[at].distance = distance;
    near->count = MIN(near->count + 1, NEAR_MATCHES);
}

bool near_fail(const struct near *near, struct error *error)
{
    for (size_t i = 0; i < near->count; i++) {
        size_t used = strlen(error->message);
        char brief[BRIEF_SIZE];
        char *name = text_printable(
            brief_for_message(brief, near->best[i].name) ? brief : near->best[i].name);
        snprintf(error->message + used, sizeof error->message - used, "%s%s",
                 i ? ", " : " Closest: ", name);
        free(name);
    }
    return false;
}
