/* What an ELF or PE file says of its code: where functions lie, and what the plugin left in it.
 * Addresses are those that the file itself gives. */
#ifndef FTRACE_SAMPLE_CONTENTS_H
#define FTRACE_SAMPLE_CONTENTS_H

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
    struct object *object; /* the format's own */
    ARRAY(struct symbol) symbols;
    ARRAY(struct site) sites; /* in order */
    struct descriptors descriptors;
    struct section runtime, stubs;
};

/* This group is each format's own. The first takes over the descriptor, and fills zeroed
 * `contents`, which `path` must outlive. It is false if the file has another format. */
bool contents_open(struct contents *contents, int descriptor, const char *path);
void contents_close(struct contents *contents);
/* The address of the byte at `offset` in the file's mapping. False if it is not among the code. */
bool contents_address(const struct contents *contents, uint64_t offset, uint64_t *address);
/* The file from this address on, or NULL. */
const uint8_t *contents_bytes(const struct contents *contents, uint64_t address, size_t *size);
/* How to unwind from this address, or NULL. */
struct unwind_rule *contents_rule(const struct contents *contents, uint64_t address);
/* For debug_info_open(). `shift` leads from the file's addresses to those of the result. */
void *contents_dwarf(const struct contents *contents, uint64_t *shift);

/* For those: they add symbols and sites in any order, and then have them put in order. */
int32_t contents_word(const struct section *section, uint64_t address);
void contents_add_descriptors(struct contents *contents, const struct section *section,
                              const char *path);
/* Unless its operand, which is this far into the descriptors, makes no sense. */
void contents_add_site(struct contents *contents, uint64_t address, uint64_t within);
void contents_order(struct contents *contents);
void contents_free(struct contents *contents);

/* The function that holds the address, or NULL. */
struct symbol *contents_symbol(const struct contents *contents, uint64_t address);
const uint8_t *contents_code(const struct contents *contents, const struct symbol *symbol,
                             size_t *size);
const struct site *contents_sites(const struct contents *contents, const struct symbol *symbol,
                                  size_t *count);
bool contents_is_in_site(const struct contents *contents, uint64_t address);

#endif
