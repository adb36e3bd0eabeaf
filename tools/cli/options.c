#include "cli/options.h"

#include <ctype.h>
#include <string.h>

#include "analysis/near.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/input.h"
#include "present/message.h"

const char *options_choice_name;

/* A list ends with a row of zeros. Names are in lower case. */
struct unit {
    const char *name;
    double scale;
};

static bool read_quantity(const char *text, const struct unit *units, double *quantity)
{
    char *end, unit[8] = "";
    double number = strtod(text, &end);
    if (end == text || !(isdigit((unsigned char)*text) || *text == '.'))
        return false;
    end += strspn(end, " ");
    for (size_t i = 0; end[i] && i < sizeof unit - 1; i++)
        unit[i] = (char)tolower((unsigned char)end[i]);
    while (units->name && strcmp(units->name, unit) != 0)
        units++;
    *quantity = number * units->scale;
    return (units->name || (number == 0 && !*unit)) && *quantity < 1e19;
}

static bool read_whole_quantity(const char *text, const struct unit *units, uint64_t *whole)
{
    double quantity;
    if (!read_quantity(text, units, &quantity))
        return false;
    *whole = (uint64_t)(quantity + 0.5);
    return true;
}

static bool read_choice(const char *text, const char *choices, int *choice)
{
    for (*choice = 0; *choices; ++*choice) {
        size_t length = strcspn(choices, "|");
        size_t word = strcspn(choices, ":|") + 1;
        if (word < length && strncmp(text, choices, word) == 0)
            return *(options_choice_name = text + word);
        if (strlen(text) == length && memcmp(text, choices, length) == 0)
            return true;
        choices += length + (choices[length] != 0);
    }
    return false;
}

/* The texts last as long as the process. */
static bool read_globs(const char *text, text_list *globs)
{
    static ARRAY(char *) kept;
    for (bool has_more = true; has_more; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ","), used = length;
        while (used && text[used - 1] == ' ')
            used--;
        if (!used)
            return false;
        *ARRAY_ADD(*globs) = *ARRAY_ADD(kept) = memory_text(text, used);
        text += length;
        has_more = *text;
    }
    return true;
}

const char *options_store(const struct cli_option *option, const char *value)
{
    static const struct unit durations[] = {{"ns", 1},     {"us", 1e3}, {"\u00b5s", 1e3},
                                            {"ms", 1e6},   {"s", 1e9},  {"min", 60e9},
                                            {"h", 3600e9}, {0}};
    static const struct unit sizes[] = {{"", 1},        {"b", 1},        {"k", 0x1p10},
                                        {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20},
                                        {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},
                                        {"gb", 0x1p30}, {"gib", 0x1p30}, {0}};
    static const struct unit percents[] = {{"", 1}, {"%", 1}, {0}};
    void *target = option->target;
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)target = true;
        return NULL;
    case OPTION_TEXT:
        *(const char **)target = value;
        return *value ? NULL : option->value;
    case OPTION_LIST:
        *ARRAY_ADD(*(text_list *)target) = value;
        return NULL;
    case OPTION_GLOBS:
        return read_globs(value ? value : "*", target) ? NULL : "globs, such as malloc,pthread_*";
    case OPTION_CHOICE:
        return read_choice(value, option->value, target) ? NULL : option->value;
    case OPTION_NUMBER:
        return text_read_count(value, target) ? NULL : "a whole number";
    case OPTION_DURATION:
        return read_whole_quantity(value, durations, target)
                   ? NULL
                   : "a time in ns, us, ms, s, min or h, such as 1.5ms";
    case OPTION_SIZE:
        return read_whole_quantity(value, sizes, target) ? NULL : "a size such as 64M";
    case OPTION_PERCENT:
        return read_quantity(value, percents, target) ? NULL : "a percentage such as 5%";
    }
    return NULL;
}

/* `word` is "--name", "--name=value", "-x" or "-xvalue". Sets `value` if it holds one. */
static const struct cli_option *find_option(const struct command *command, const char *word,
                                            const char **value)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    *value = word[length] ? word + length + is_long : NULL;
    char *name = memory_text(word + 2, length - 2);
    struct near near = near_begin(name, false);
    const struct cli_option *tables[] = {command->options,
                                         command->takes_selectors ? input_selector_options : NULL};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct cli_option *option = tables[i]; option && option->name; option++) {
            if (is_long ? strcmp(option->name, name) == 0 : option->letter == word[1]) {
                free(name);
                return option;
            }
            near_consider(&near, option->name);
        }
    }
    if (is_long && near.count)
        options_reject("there is no option --%s. Did you mean --%s?", name, near.best[0].name);
    options_reject("there is no option %.*s.", (int)length, word);
}

text_list options_parse(const struct command *command, int argc, char **argv)
{
    options_command = command->name;
    text_list operands = {0};
    bool more_options = true;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *value;
        if (!more_options || word[0] != '-' || !word[1]) {
            *ARRAY_ADD(operands) = word;
            more_options &= !command->runs_a_program;
        } else if (strcmp(word, "--") == 0) {
            more_options = false;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            free(operands.items);
            help_print(command);
            exit(STATUS_OK);
        } else {
            const struct cli_option *option = find_option(command, word, &value);
            if (option->type == OPTION_FLAG && value)
                options_reject("--%s takes no value.", option->name);
            bool needs_value = option->type != OPTION_FLAG && option->type != OPTION_GLOBS;
            if (needs_value && !value && !(value = argv[++i]))
                options_reject("--%s needs a value: %s.", option->name, option->value);
            const char *expected = options_store(option, value);
            if (expected)
                die("--%s takes %s, not '%s'.", option->name, expected, value);
        }
    }
    ARRAY_RESERVE(operands, operands.count + 1);
    return operands;
}
