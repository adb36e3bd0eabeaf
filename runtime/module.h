/* The instrumented programs and libraries in this process. Changed under the process lock. */
#ifndef FTRACE_MODULE_H
#define FTRACE_MODULE_H

#include "arch.h"
#include "os.h"

struct site {
    uintptr_t address, stub;
    uint32_t function; /* index in the module */
    uint8_t kind;
    bool had_breakpoint; /* when the table was read: no run may jump over that */
    bool is_run;         /* its stub logs the sites that follow it too */
};

/* What sites should do. */
struct site_plan {
    enum stub stub;
    bool entries, others; /* which are on */
    bool may_be_woken;    /* the recorder may switch entries on, so they must be linked */
    bool was_disturbed;   /* and it may have done so */
};

/* Never freed, so light code may walk the list. One that is unloaded lends its ids to the next
 * that has the very same functions. */
struct module {
    struct module *next;
    const struct ftrace_module *abi; /* NULL once its destructors have run */
    struct module_place place;
    const struct ftrace_descriptor *functions;
    size_t function_count;

    /* Set by modules_prepare(). */
    uint32_t first_id; /* 0 until then, and for one that cannot be traced */
    bool is_prepared, is_spare;
    uint64_t signature;
    size_t id_count;
    bool *is_excluded;
    struct site *sites;
    size_t site_count, site_capacity;

    struct code_range stubs[STUB_SLOW + 1]; /* kept: a thread may be inside an old one */
    bool is_linked, entries_are_on, others_are_on;
    enum stub stub;
    uintptr_t named_stubs;                /* the start of those that the sampler was last told of */
    uint32_t named_in, switches_named_in; /* process serials */
};

extern struct module *volatile modules;

static inline const void *follow(const ftrace_offset *offset)
{
    return (const char *)offset + *offset;
}

static inline struct ftrace_module_state *module_state(const struct module *module)
{
    return (struct ftrace_module_state *)follow(&module->abi->state);
}

/* Gives ids to the loaded modules that lack them, and reads their sites. */
void modules_prepare(void);
void modules_link(const struct site_plan *plan);
void modules_switch(const struct site_plan *plan);

#endif
