/* What an ELF file says of its code: where functions lie, and what the plugin left in it.
 * Addresses are those that the file itself gives. */
#ifndef FTRACE_SAMPLE_CONTENTS_H
#define FTRACE_SAMPLE_CONTENTS_H

#include <elfutils/libdwfl.h>

#include "base/map.h"
#include "sample/code.h"

struct symbol {
    uint64_t start, end; /* `end` is 0 if only the next symbol bounds it */
    const char *name;    /* NULL if only the unwind table knows it */
    unsigned rank;       /* among aliases, the lowest is shown */
    uint32_t code;       /* the caller's; CODE_UNKNOWN at first */
};

struct section {
    uint64_t start, end;
    const uint8_t *bytes;
};

struct contents {
    Elf *elf;
    Dwarf_Addr bias; /* what libdw adds to addresses */
    ARRAY(struct symbol) symbols;
    ARRAY(uint64_t) sites;
    struct map traced_names; /* by hash */
    struct section runtime, stubs;
};

/* Fills zeroed `contents`, which `module` must outlive. False if it is not ELF. */
bool contents_read(struct contents *contents, Dwfl_Module *module);
void contents_free(struct contents *contents);

/* The address of the byte at `offset` in the file. False if it is not among the code. */
bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address);
/* The function that holds the address, or NULL. */
struct symbol *contents_symbol(const struct contents *contents, uint64_t address);
bool contents_has_site(const struct contents *contents, const struct symbol *symbol);
bool contents_traces_name(const struct contents *contents, const char *name);

#endif
