/* The functions in a program's symbol table. The build picks one file from symbols/. */
#ifndef FTRACE_EXPORT_SYMBOLS_H
#define FTRACE_EXPORT_SYMBOLS_H

#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

struct symbol {
    char *name; /* as the trace would spell it */
    char *file; /* the translation unit of a local symbol; NULL for a global one */
    uint64_t address;
    bool clone; /* a copy that the compiler specialised */
};

struct symbols {
    ARRAY(struct symbol) functions; /* only those that gprof sees. The caller frees all of it */
    uint64_t entry;                 /* 0 for a library */
    unsigned address_size;
    bool big_endian;
};

bool symbols_read(const char *path, struct symbols *symbols, struct error *error);

#endif
