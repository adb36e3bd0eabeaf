#include "cli/spell.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

void spell_word(struct bytes *line, const char *text)
{
    char *printable = text_printable(text), *word = text_shell_word(text);
    if (strcmp(printable, text) == 0) {
        bytes_print(line, " %s", word);
    } else {
        bytes_print(line, " $'");
        for (; *text; text++)
            bytes_print(line, "\\x%02x", (unsigned char)*text);
        bytes_print(line, "'");
    }
    free(printable);
    free(word);
}

void spell_option(struct bytes *line, const struct cli_option *option)
{
    if (option->type == OPTION_LIST) {
        const text_list *list = option->target;
        for (size_t i = 0; i < list->count; i++) {
            bytes_print(line, " --%s", option->name);
            spell_word(line, list->items[i]);
        }
    } else if (option->type == OPTION_FLAG) {
        if (*(const bool *)option->target)
            bytes_print(line, " --%s", option->name);
    } else if (option->type == OPTION_CHOICE) {
        const char *choice = option->value;
        for (int i = 0; i < *(const int *)option->target; i++)
            choice += strcspn(choice, "|") + 1;
        if (choice != option->value)
            bytes_print(line, " --%s %.*s", option->name, (int)strcspn(choice, "|"), choice);
    } else if (*(const uint64_t *)option->target) {
        bytes_print(line, " --%s %" PRIu64 "%s", option->name, *(const uint64_t *)option->target,
                    option->type == OPTION_DURATION ? "ns" : "");
    }
}
