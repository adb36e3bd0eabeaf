#include <string.h>

#include "analysis/near.h"
#include "cli/command.h"
#include "cli/options.h"
#include "present/message.h"
#include "present/output.h"
#include "present/system.h"

#ifdef _WIN32
#define TRACING_COMMANDS(X) X(profile) X(record)
#define TRACING_EXAMPLE "  ftrace record -- app.exe\n"
#else
#define TRACING_COMMANDS(X) X(flags) X(profile) X(record) X(top)
#define TRACING_EXAMPLE "  cc -O2 $(ftrace flags) app.c -o app\n  ftrace record -- ./app\n"
#endif

/* clang-format off */
#define COMMANDS(X) TRACING_COMMANDS(X) \
    X(report) X(graph) X(tree) X(replay) X(slowest) X(check) X(diff) X(export) X(view) X(info)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define LIST(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(LIST)};

static void print_help(FILE *out)
{
    fputs("Usage: ftrace COMMAND [OPTION...]\n\n"
          "An exact function tracer for programs built with GCC or Clang.\n\n" TRACING_EXAMPLE
          "  ftrace report\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`ftrace COMMAND --help` describes one, and `ftrace --version` prints the version.\n",
          out);
}

static const struct command *find_command(const char *name)
{
    struct near near = near_begin(name, false);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        near_consider(&near, commands[i]->name);
    }
    /* Each is a command wherever it can be. */
    if (strcmp(name, "flags") == 0)
        die("`ftrace flags` works only on Linux, where the plugin is. Cross-compile there, with "
            "$(ftrace flags --target x86_64-w64-mingw32).");
    if (strcmp(name, "top") == 0)
        die("`ftrace top` works only on Linux. Use `ftrace profile`.");
    struct error error;
    fail(&error, "'%s' is not a command; `ftrace --help` lists them.", name);
    near_fail(&near, &error);
    die("%s", error.message);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("ftrace " FTRACE_VERSION);
        return STATUS_OK;
    }
    if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
        strcmp(argv[1], "-h") == 0) {
        if (argc == 2) {
            print_help(stdout);
            return STATUS_OK;
        }
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const struct command *command = find_command(argv[1]);
    /* A recorded program must inherit its signals as they were given. */
    if (command->runs_a_program)
        message_failure_status = STATUS_RECORDER_FAILED;
    else
        system_prepare_output();
    text_list operands = options_parse(command, argc - 1, argv + 1);
    int status = command->run(operands);
    free(operands.items);
    return status;
}

int main(int argc, char **argv)
{
    memory_exhausted = message_out_of_memory;
    int status = dispatch(argc, argv);
    fflush(stdout);
    output_check();
    return status;
}
