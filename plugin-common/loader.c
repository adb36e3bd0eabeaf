/* ftrace.so: opens the back end, beside this file, for whichever compiler has loaded it.
 * GCC binds a plugin's every symbol at load, so one library cannot serve two compilers. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gcc_triple.h"

/* The start of GCC's struct plugin_gcc_version, which has not changed since plugins began. */
struct gcc_version {
    const char *basever, *datestamp, *devphase, *revision, *configuration_arguments;
};

int plugin_is_GPL_compatible;

struct path {
    char text[PATH_MAX + 256];
};

/* Follows links, so that ftrace.so may be linked into a folder on the library path. */
static struct path back_end_path(const char *compiler)
{
    char folder[PATH_MAX] = ".";
    Dl_info self;
    if (dladdr((void *)back_end_path, &self) && realpath(self.dli_fname, folder))
        *strrchr(folder, '/') = '\0';
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/ftrace-%s.so", folder, compiler);
    return path;
}

/* `kind` is GCC or CLANG, as in the name of CMake's variable. */
static void say_how_to_build(const char *kind, const char *driver, const char *packages)
{
    fprintf(stderr,
            "        Install the compiler's headers (on Debian, %s),\n"
            "        and rebuild ftrace with cmake -DFTRACE_EXTRA_%s=%s\n",
            packages, kind, driver);
    struct path pattern = back_end_path("*");
    glob_t found;
    if (glob(pattern.text, 0, NULL, &found) != 0)
        return;
    fputs("        Or use a compiler that has a back end:", stderr);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + strlen("/ftrace-");
        fprintf(stderr, " %.*s", (int)(strlen(name) - strlen(".so")), name);
    }
    fputc('\n', stderr);
    globfree(&found);
}

/* Says why, and returns NULL, if the back end cannot be opened. */
static void *open_back_end(const char *compiler, int scope)
{
    struct path path = back_end_path(compiler);
    if (access(path.text, F_OK) != 0) {
        fprintf(stderr, "ftrace: no back end for %s: %s is missing.\n", compiler, path.text);
        return NULL;
    }
    void *library = dlopen(path.text, RTLD_NOW | scope);
    if (!library)
        fprintf(stderr, "ftrace: the back end does not fit this compiler: %s\n", dlerror());
    return library;
}

int plugin_init(void *arguments, struct gcc_version *version)
{
    char native[32], exact[192];
    snprintf(native, sizeof native, "gcc-%ld", strtol(version->basever, NULL, 10));
    struct ftrace_gcc_triple triple = ftrace_gcc_triple_in(version->configuration_arguments);
    snprintf(exact, sizeof exact, "%s-%s", native, triple.text);
    struct path path = back_end_path(exact);

    void *library = open_back_end(access(path.text, F_OK) == 0 ? exact : native, RTLD_LOCAL);
    int (*init)(void *, struct gcc_version *) = library ? dlsym(library, "plugin_init") : NULL;
    if (init)
        return init(arguments, version);
    char packages[64];
    snprintf(packages, sizeof packages, "%s-plugin-dev", native);
    say_how_to_build("GCC", ftrace_gcc_driver(), packages);
    return 1;
}

/* Clang calls nothing in a plugin: its back end registers itself as it is opened. */
__attribute__((constructor)) static void load_into_clang(void)
{
    static const char library_name[] = "libclang-cpp.so.";
    void *execute = dlsym(RTLD_DEFAULT, "_ZN5clang14FrontendAction7ExecuteEv");
    Dl_info host;
    if (!execute || !dladdr(execute, &host))
        return;
    const char *name = strstr(host.dli_fname, library_name);
    if (!name) {
        fputs("ftrace: this Clang is not linked with libclang-cpp.so, which the back ends need.\n"
              "        Use a distribution's Clang, such as Debian's clang-19.\n",
              stderr);
        _exit(1);
    }
    long major = strtol(name + strlen(library_name), NULL, 10);
    char compiler[32], packages[96], driver[PATH_MAX];
    snprintf(compiler, sizeof compiler, "clang-%ld", major);
    if (open_back_end(compiler, RTLD_GLOBAL))
        return;
    snprintf(packages, sizeof packages, "libclang-%ld-dev and llvm-%ld-dev", major, major);
    say_how_to_build("CLANG", realpath("/proc/self/exe", driver) ? driver : compiler, packages);
    _exit(1);
}
