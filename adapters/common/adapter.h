/* What all adapters do alike: being loaded, defining functions, and measuring their own cost. */
#ifndef FTRACE_ADAPTERS_ADAPTER_H
#define FTRACE_ADAPTERS_ADAPTER_H

#include <ftrace.h>
#include <stdbool.h>

#define ADAPTER_EXPORT __attribute__((visibility("default")))

enum { NAME_SIZE = 1024 }; /* a longer name is cut */

/* The file of a function that the VM has in C. */
#define ADAPTER_C_FILE "[C]"

/* Each adapter that loader.c opens defines this. `path` is the adapter's own file. */
ADAPTER_EXPORT void ftrace_adapter_boot(const char *path, char **arguments);

/* ftrace_define(), but it gives 0 during a rehearsal, which so leaves no calls. */
ftrace_function adapter_define(const char *name, const char *file, int line);

/* A short guest program that does little but call, run without the hooks and then with them. */
struct rehearsal {
    void (*run)(void *context);
    void (*hook)(void *context);
    void *context;
    unsigned events; /* that one run makes */
};

/* Tells ftrace what an event costs beyond ftrace's own hook. Afterwards, forget the functions that
 * were defined meanwhile. Do not run the code of a VM for which vm_is_traced(): that would add to
 * the counts of its own functions, and what hooking costs there has rows of its own. */
void adapter_calibrate(const struct rehearsal *rehearsal);

#endif
