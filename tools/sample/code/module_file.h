/* What the system says of a file that a process runs code from. */
#ifndef FTRACE_SAMPLE_CODE_MODULE_FILE_H
#define FTRACE_SAMPLE_CODE_MODULE_FILE_H

#include <stdbool.h>
#include <stdint.h>

struct module_file {
    uint64_t identity; /* changes when the file is replaced or rewritten */
    bool is_there, is_runtime, is_vdso;
    bool serves_runtime; /* it is one of the system's that the runtime calls */
};

/* False for memory that belongs to no file. `runtime` is the runtime's path. */
bool module_file_examine(struct module_file *file, const char *path, const char *runtime);
/* A descriptor, or -1 if the file is no longer the same. */
int module_file_open(const struct module_file *file, const char *path);

#endif
