#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/layout.h"
#include "present/message.h"
#include "present/system.h"

/* Windows has one runtime, a DLL, which static programs load too. */
#define IMPORT_LIBRARY "libftrace.dll.a"

static bool cflags, libs, is_static;
static const char *target;

static const struct cli_option options[] = {
    {"cflags", 0, OPTION_FLAG, &cflags, NULL, "Print the compile flags that find ftrace.h"},
    {"libs", 0, OPTION_FLAG, &libs, NULL, "Print the link flags for the functions of ftrace.h"},
    {"static", 0, OPTION_FLAG, &is_static, NULL, "With --libs: for a statically linked program"},
    {"target", 0, OPTION_TEXT, &target, "TRIPLE",
     "For a cross compiler, such as aarch64-linux-gnu"},
    {0},
};

/* Quotes would reach the compiler through $(ftrace flags), so only a word that cannot survive that
 * anyway gets them, for make and eval. */
static void print_flag(const char *prefix, const char *text)
{
    static const char *separator = "";
    char *word = memory_format("%s%s", prefix, text), *quoted = text_shell_word(word);
    printf("%s%s", separator, strpbrk(word, " \t\n") ? quoted : word);
    separator = " ";
    free(quoted);
    free(word);
}

static void print_part(const char *prefix, const char *folder, const char *name)
{
    char *path = layout_find(folder, name);
    print_flag(prefix, path);
    free(path);
}

/* A target is a folder, beside the plugin, that holds a runtime. */
static void need_target(void)
{
    char *root = layout_find(FTRACE_LIB_SUBDIR, "");
    struct bytes present = {0};
    bool found = false;
    DIR *folder = opendir(root);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char *runtime = memory_format("%s/%s/libftrace.a", root, entry->d_name);
        char *import_library = memory_format("%s/%s/" IMPORT_LIBRARY, root, entry->d_name);
        if (entry->d_name[0] != '.' && (system_exists(runtime) || system_exists(import_library))) {
            found |= strcmp(entry->d_name, target) == 0;
            bytes_print(&present, "%s%s", present.count ? ", " : "", entry->d_name);
        }
        free(import_library);
        free(runtime);
    }
    if (folder)
        closedir(folder);
    if (!found)
        die("there is no runtime for the target '%s'. Cross targets in %s: %s.", target, root,
            present.count ? (const char *)present.items : "none");
    free(present.items);
    free(root);
}

static void print_static_libs(const char *folder)
{
    char *path = layout_find(folder, "static.flags"), word[4096];
    FILE *file = fopen(path, "r");
    if (!file)
        die("cannot read %s: %s.", path, strerror(errno));
    while (fscanf(file, "%4095s", word) == 1)
        print_flag("", word);
    fclose(file);
    free(path);
    print_part("", folder, "libftrace.a");
}

static void print_shared_libs(const char *folder)
{
    char *path = layout_find(folder, "");
    print_flag("-L", path);
    if (strchr(path, ',')) { /* -Wl would split it */
        print_flag("", "-Xlinker");
        print_flag("-rpath=", path);
    } else {
        print_flag("-Wl,-rpath,", path);
    }
    /* Sites refer to the runtime only weakly, which --as-needed does not count as a need. */
    print_flag("", "-Wl,--push-state,--no-as-needed,-lftrace,--pop-state");
    free(path);
}

/* Meson takes a flag that ends in .so for a library, which Clang then warns of. So a build that has
 * chosen Clang gets a link by another name. GCC would refuse that beside the usual one. */
static const char *plugin_name(void)
{
    const char *compiler = getenv("CC") ? getenv("CC") : getenv("CXX");
    return compiler && strstr(compiler, "clang") ? "ftrace.dso" : "ftrace.so";
}

static int run(text_list operands)
{
    if (operands.count)
        options_reject("'%s' is not an option.", operands.items[0]);
    if (is_static && !libs)
        options_reject("--static goes with --libs.");
    if (target)
        need_target();
    if (!cflags && !libs)
        print_part("-fplugin=", FTRACE_LIB_SUBDIR, plugin_name());
    if (cflags)
        print_part("-I", "include", "");
    if (libs) {
        char *folder = memory_format(target ? "%s/%s" : "%s", FTRACE_LIB_SUBDIR, target);
        if (target && strstr(target, "mingw"))
            print_part("", folder, IMPORT_LIBRARY);
        else
            (is_static ? print_static_libs : print_shared_libs)(folder);
        free(folder);
    }
    putchar('\n');
    return STATUS_OK;
}

const struct command flags_command = {
    .name = "flags",
    .operands = "",
    .summary = "Print the flags that build a program for tracing",
    .description = "With no option, prints the one compile flag that a dynamically linked program\n"
                   "or library needs, for GCC and Clang alike:\n\n"
                   "  make CFLAGS=\"-O2 $(ftrace flags)\"\n",
    .options = options,
    .run = run,
};
