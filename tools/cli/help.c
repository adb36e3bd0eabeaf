#include "cli/help.h"

#include "cli/input.h"
#include "present/output.h"

enum { HELP_COLUMN = 28, PAGE_WIDTH = 80 };

static void print_options(const char *title, const struct cli_option *option)
{
    printf("\n%s:\n", title);
    for (; option->name; option++) {
        if (!option->help)
            continue;
        int used = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        used += printf("--%s", option->name);
        if (option->value)
            used += printf(option->type == OPTION_GLOBS ? "[=%s]" : " %s", option->value);
        if (used > HELP_COLUMN - 2) {
            putchar('\n');
            used = 0;
        }
        printf("%*s", HELP_COLUMN - used, "");
        output_wrapped(option->help, HELP_COLUMN, PAGE_WIDTH);
    }
}

void help_print(const struct command *command)
{
    printf("Usage: ftrace %s [OPTION...]%s%s\n\n%s", command->name, *command->operands ? " " : "",
           command->operands, command->description);
    if (command->describe_more)
        command->describe_more();
    if (command->options)
        print_options("Options", command->options);
    if (command->takes_selectors)
        print_options("Selectors (those that take a name may be repeated)", input_selector_options);
}
