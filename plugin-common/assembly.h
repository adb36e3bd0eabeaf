/* All the assembly text that a back end emits: sites, descriptors and the module's own data.
 * The text reads the same in AT&T and Intel syntax. The caller frees each returned string. */
#ifndef FTRACE_PLUGIN_ASSEMBLY_H
#define FTRACE_PLUGIN_ASSEMBLY_H

#include "function.h"
#include "hook_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The module's struct ftrace_module_state: hidden, and defined by ftrace_module_text(). */
#define FTRACE_STATE_SYMBOL "__ftrace_state"

struct ftrace_site {
    char descriptor[FTRACE_SYMBOL_SIZE];
    enum ftrace_site_kind kind;
    bool branch; /* the branch form, not the patched one */
    /* Which of the unit's site tables lists it. A table keeps all its sites' code from
     * --gc-sections, so give each function in a section of its own a number from 1 up, once
     * inlining is over. 0, the shared table, is always correct. */
    unsigned table;
};

/* The parts of a descriptor that are the same in every object format. */
struct ftrace_descriptor_parts {
    const char *symbol;
    const char *strings; /* lines that define the strings */
    const char *fields;  /* one line: the struct ftrace_descriptor, which refers to them */
};

/* One architecture and object format: a file in targets/ and a row in assembly.c. */
struct ftrace_target {
    const char *architecture, *system; /* a triple's start, and a part of the rest */
    const char *const *gcc_clobbers;   /* what a site changes; ends with NULL */
    const char *llvm_clobbers;         /* the same; LLVM ignores a name that it does not know */
    char *(*site)(const struct ftrace_site *site);
    char *(*descriptor)(const struct ftrace_descriptor_parts *parts, bool shared);
    char *(*module)(void);
};

/* NULL if there is no support for `triple`. */
const struct ftrace_target *ftrace_target_for(const char *triple);

/* For flags such as -mx32, which change the ABI of a supported triple. */
#define FTRACE_UNFIT_ABI                                                                       \
    "only little-endian 64-bit code can be traced: compile for such a target, or without the " \
    "plugin"

/* The text of a volatile asm statement with no operands. It holds none of % $ { | }, so it is also
 * its own template in GCC and LLVM. */
char *ftrace_site_text(const struct ftrace_target *target, const struct ftrace_site *site);

/* Reads back what ftrace_site_text() wrote, with `table` 0. False for any other asm statement. */
bool ftrace_site_parse(const char *text, struct ftrace_site *site);

/* Top-level asm, harmless when repeated in a unit. A descriptor that other units may define too (a
 * function from a header, or with vague linkage) is `shared`, and the linker keeps one copy. */
char *ftrace_descriptor_text(const struct ftrace_target *target,
                             const struct ftrace_source_function *function, bool shared);

/* Top-level asm for each unit that has a descriptor, harmless when repeated. */
char *ftrace_module_text(const struct ftrace_target *target);

#ifdef __cplusplus
}
#endif

#endif
