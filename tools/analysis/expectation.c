#include "analysis/expectation.h"

#include <string.h>

#include "base/text.h"
#include "naming/quote.h"

static const char *const symbols[RELATIONS] = {"==", "!=", "<=", ">=", "<", ">"};

const char *relation_symbol(enum relation relation)
{
    return symbols[relation];
}

static size_t trimmed_end(const char *text, size_t end)
{
    while (end && (text[end - 1] == ' ' || text[end - 1] == '\t'))
        end--;
    return end;
}

/* Reads from the right, because a name can hold anything: "operator== == 3". */
static bool parse_before(const char *text, size_t end, struct expectation *expectation)
{
    size_t start = end = trimmed_end(text, end);
    while (start && strchr("0123456789,_'", text[start - 1]))
        start--;
    char digits[32] = "";
    if (end - start >= sizeof digits ||
        !text_read_count(memcpy(digits, text + start, end - start), &expectation->count))
        return false;
    expectation->count_start = start;
    expectation->count_end = end;
    end = trimmed_end(text, start);
    for (enum relation relation = 0; relation < RELATIONS; relation++) {
        size_t length = strlen(symbols[relation]);
        if (end > length + strspn(text, " \t") &&
            memcmp(text + end - length, symbols[relation], length) == 0) {
            expectation->relation = relation;
            expectation->subject = text_trimmed(text, end - length);
            expectation->subject_start = strspn(text, " \t");
            expectation->subject_end = trimmed_end(text, end - length);
            return true;
        }
    }
    return false;
}

bool expectation_parse(const char *text, struct expectation *expectation)
{
    for (const char *from = text;;) {
        const char *mark = quote_find_outside(text, from, "#");
        if (parse_before(text, mark ? (size_t)(mark - text) : strlen(text), expectation))
            return true;
        if (!mark)
            return false;
        from = mark + 1;
    }
}

bool expectation_holds(const struct expectation *expectation, uint64_t calls)
{
    uint64_t count = expectation->count;
    bool holds[RELATIONS] = {calls == count, calls != count,  calls <= count,
                             calls >= count, (calls < count), (calls > count)};
    return holds[expectation->relation];
}
