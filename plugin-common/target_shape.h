/* What each architecture and object format is asked for. */
#ifndef FTRACE_PLUGIN_TARGET_SHAPE_H
#define FTRACE_PLUGIN_TARGET_SHAPE_H

#include "function.h"
#include "hook_abi.h"

/* The module's struct ftrace_module_state: hidden, and defined by ftrace_module_text(). */
#define FTRACE_STATE_SYMBOL "__ftrace_state"

/* The kind that ftrace_site_parse() gives a value site. Having operands, it is never rewritten. */
#define FTRACE_SITE_VALUE FTRACE_SITE_KINDS

struct ftrace_site {
    char descriptor[FTRACE_SYMBOL_SIZE];
    enum ftrace_site_kind kind;
    bool branch;        /* the branch form, not the patched one */
    bool calls_nothing; /* of an entry: its function's source makes no call */
    /* Which of the unit's site tables lists it. A table keeps all its sites' code from
     * --gc-sections, so give each function in a section of its own a number from 1 up, once
     * inlining is over. 0, the shared table, is always correct. */
    unsigned table;
};

/* For a target: what the site adds to its descriptor's address. */
static inline unsigned ftrace_site_code(const struct ftrace_site *site, bool is_wide)
{
    if (site->kind == FTRACE_SITE_ENTER && site->calls_nothing)
        return is_wide ? FTRACE_CODE_WIDE_ENTER_CALLS_NOTHING : FTRACE_CODE_ENTER_CALLS_NOTHING;
    if (is_wide)
        return site->kind == FTRACE_SITE_LEAF ? FTRACE_CODE_WIDE_LEAF : FTRACE_CODE_WIDE_ENTER;
    return site->kind;
}

/* The parts of a descriptor that are the same in every object format. */
struct ftrace_descriptor_parts {
    const char *symbol;
    const char *strings; /* lines that define the strings */
    const char *fields;  /* one line: the struct ftrace_descriptor, which refers to them */
};

/* How a target writes value sites, which hook_abi.h describes. */
struct ftrace_value_target {
    const char *const *gcc_clobbers; /* beside a site's own */
    const char *llvm_clobbers;
    const char *gcc_constraints[2], *llvm_constraints[2]; /* of each word */
    /* `operands` spells each word's whole register in the compiler's template. */
    char *(*site)(const char *state, const char *const *operands, unsigned words);
};

/* One architecture and object format: a file in targets/ and a row in assembly.c. */
struct ftrace_target {
    const char *architecture, *system; /* a triple's start, and a part of the rest */
    const char *const *gcc_clobbers;   /* what a site changes; ends with NULL */
    const char *llvm_clobbers;         /* the same; LLVM ignores a name that it does not know */
    /* Four bytes that do nothing and that no compiler writes, for chains.h; and their directive. */
    uint32_t chain_mark;
    const char *word_directive;
    char *(*site)(const struct ftrace_site *site);
    char *(*descriptor)(const struct ftrace_descriptor_parts *parts, bool shared);
    char *(*module)(void);
    const struct ftrace_value_target *values; /* NULL if it has none */
};

#endif
