/* The runtime can read a program's debug information, but into the OCaml heap, which would change
 * the very collections that are being measured. So list_functions reads it in a process of its own.
 */
#define CAML_INTERNALS
#include "names.h"

#include <caml/backtrace_prim.h>
#include <caml/misc.h>
#include <caml/prims.h>
#include <caml/sys.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "instructions.h"

struct name {
    bool is_defined;
    ftrace_function function;
};

static struct name *names; /* one for each word of the program's own code */

/* A cache for the code of Dynlink and the toplevel. */
enum { LOADED_SLOTS = 8191 };
static struct {
    const int32_t *body;
    ftrace_function function;
} loaded[LOADED_SLOTS];

/* The lister is installed beside the running executable. */
static FILE *start_lister(pid_t *child)
{
    static const char lister[] = "/list_functions";
    char path[PATH_MAX + sizeof lister];
    int ends[2];
    if (!realpath("/proc/self/exe", path) || pipe2(ends, O_CLOEXEC) != 0)
        caml_fatal_error("ftrace: cannot start list_functions");
    memcpy(strrchr(path, '/'), lister, sizeof lister);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *arguments[] = {path, caml_exe_name, NULL}, *environment[] = {NULL};
    int error = posix_spawn(child, path, &actions, NULL, arguments, environment);
    if (error)
        caml_fatal_error("ftrace: cannot run %s: %s", path, strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return fdopen(ends[0], "r");
}

void names_load(void)
{
    pid_t child;
    FILE *list = start_lister(&child);
    names = calloc(caml_code_size / sizeof(opcode_t), sizeof *names);
    if (!list || !names)
        caml_fatal_error("ftrace: out of memory");
    enum { OFFSET, LINE, NAME, PATH, FIELDS };
    char *fields[FIELDS] = {0};
    size_t sizes[FIELDS] = {0};
    for (int i = 0; getdelim(&fields[i], &sizes[i], 0, list) > 0; i = (i + 1) % FIELDS) {
        size_t offset = i == FIELDS - 1 ? strtoul(fields[OFFSET], NULL, 10) : SIZE_MAX;
        if (offset < caml_code_size)
            names[offset / sizeof(opcode_t)] =
                (struct name){true, ftrace_define(fields[NAME], fields[PATH], atoi(fields[LINE]))};
    }
    for (int i = 0; i < FIELDS; i++)
        free(fields[i]);
    fclose(list);
    waitpid(child, NULL, 0);
}

/* The C function that a body only passes its arguments to, or NULL. The compiler makes such a body
 * for an `external` that is used as a value. */
static const char *wrapped_primitive(const int32_t *code)
{
    while (is_instruction_in(code, ACC0, PUSHACC))
        code += is_instruction(code, ACC) || is_instruction(code, PUSHACC) ? 2 : 1;
    if (!is_instruction_in(code, C_CALL1, C_CALLN))
        return NULL;
    code += is_instruction(code, C_CALLN) ? 2 : 1;
    Dl_info symbol;
    bool is_found = is_instruction(code + 1, RETURN) && dladdr((void *)Primitive(*code), &symbol);
    return is_found ? symbol.dli_sname : NULL;
}

/* For a function that the compiler made, or that was compiled without -g. */
static ftrace_function define_unnamed(const int32_t *body, bool is_loaded)
{
    char name[256];
    const char *primitive = wrapped_primitive(body);
    if (primitive)
        snprintf(name, sizeof name, "(external %s)", primitive);
    else if (is_loaded)
        strcpy(name, "(loaded code)");
    else
        snprintf(name, sizeof name, "(code %td)", body - caml_start_code);
    return ftrace_define(name, "", 0);
}

/* The runtime already holds the debug information of loaded code, outside the heap. */
static ftrace_function find_loaded(int32_t *body)
{
    size_t slot = (uintptr_t)body % LOADED_SLOTS;
    if (loaded[slot].body != body) {
        struct caml_loc_info place;
        caml_debuginfo_location(body, &place);
        loaded[slot].body = body;
        loaded[slot].function =
            place.loc_valid ? ftrace_define(place.loc_defname, place.loc_filename, place.loc_lnum)
                            : define_unnamed(body, true);
    }
    return loaded[slot].function;
}

ftrace_function names_find(int32_t *body)
{
    uintptr_t offset = (uintptr_t)body - (uintptr_t)caml_start_code;
    if (offset >= caml_code_size)
        return find_loaded(body);
    struct name *name = &names[offset / sizeof(opcode_t)];
    if (!name->is_defined)
        *name = (struct name){true, define_unnamed(body, false)};
    return name->function;
}

void names_forget_loaded_code(void)
{
    memset(loaded, 0, sizeof loaded);
}
