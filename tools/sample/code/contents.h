/* What an ELF file says of its code: where functions lie, and what the plugin left in it.
 * Addresses are those that the file itself gives. */
#ifndef FTRACE_SAMPLE_CONTENTS_H
#define FTRACE_SAMPLE_CONTENTS_H

#include <elfutils/libdwfl.h>

#include "sample/code/descriptors.h"

struct symbol {
    uint64_t start, end; /* `end` is 0 if only the next symbol bounds it */
    const char *name;    /* NULL if only the unwind table knows it */
    unsigned rank;       /* among aliases, the lowest is shown */
    /* The caller's. */
    uint32_t code; /* CODE_UNKNOWN at first */
    enum { SYMBOL_UNREAD, SYMBOL_MAY_RETURN, SYMBOL_NEVER_RETURNS } ending;
    struct flow *flow;
};

struct site {
    uint64_t address;
    uint32_t descriptor; /* its number */
    uint32_t kind;
};

struct section {
    uint64_t start, end;
    const uint8_t *bytes;
};

struct contents {
    Elf *elf;
    Dwarf_Addr bias; /* what libdw adds to addresses */
    ARRAY(struct symbol) symbols;
    ARRAY(struct site) sites; /* in order */
    struct descriptors descriptors;
    struct section runtime, stubs;
};

/* Fills zeroed `contents`, which `module` and `path` must outlive. False if it is not ELF. */
bool contents_read(struct contents *contents, Dwfl_Module *module, const char *path);
void contents_free(struct contents *contents);

/* The address of the byte at `offset` in the file. False if it is not among the code. */
bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address);
/* The function that holds the address, or NULL. */
struct symbol *contents_symbol(const struct contents *contents, uint64_t address);
/* The file from this address on, or NULL. */
const uint8_t *contents_bytes(const struct contents *contents, uint64_t address, size_t *size);
const uint8_t *contents_code(const struct contents *contents, const struct symbol *symbol,
                             size_t *size);
const struct site *contents_sites(const struct contents *contents, const struct symbol *symbol,
                                  size_t *count);
bool contents_is_in_site(const struct contents *contents, uint64_t address);

#endif
