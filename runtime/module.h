/* The instrumented programs and libraries in this process. Changed under the process lock. */
#ifndef FTRACE_MODULE_H
#define FTRACE_MODULE_H

#include "arch.h"
#include "function.h"
#include "os.h"

struct site {
    uintptr_t address;  /* as in the site table */
    uint32_t function;  /* index in the module */
    uint8_t kind, code; /* as in hook_abi.h */
    bool is_wide;
    bool had_breakpoint; /* when the table was read: no row may jump over that */
};

/* What a function's entry sites say of it. */
enum { SOME_CALL_NOTHING = 1, SOME_MAY_CALL = 2 };
/* And of a library's function: calls may pass its wrapper by, or some are known to. */
enum { SOME_ARE_UNSEEN = 4, SOME_ARE_MISSED = 8 };

/* The stubs of one kind for all of a module's sites. */
struct stub_area {
    struct stub_area *next;
    size_t size; /* of this struct */
    enum stub stub;
    bool has_gates;      /* each entry's stub has a gate, to one that counts */
    uint64_t exclusions; /* a hash of the functions that its rows keep clear of */
    struct code_range code;
    struct code_range detours; /* empty until they are needed */
    uint32_t named_to;         /* the process serial under which the sampler was told of it */
    struct stub_place {
        uint32_t offset : 31;
        uint32_t is_row : 1; /* the stub serves the sites that follow too */
    } places[];              /* by site */
};

/* Memory that is given back with the module. */
struct module_memory {
    void *start;
    size_t size;
};

enum { MADE_CODE, MADE_DESCRIPTION, MADE_MIRROR, MADE_KINDS };

/* Never freed, so light code may walk the list. One that is unloaded lends its ids to the next
 * that has the very same functions. */
struct module {
    struct module *next;
    const struct ftrace_module *abi; /* NULL once its destructors have run */
    struct module_place place;
    const struct ftrace_descriptor *functions;
    size_t function_count;

    /* Set when a plan first needs its sites. */
    uint32_t first_id; /* 0 until then, and for one that cannot be traced */
    bool is_prepared, is_spare;
    uint64_t signature;
    size_t id_count;
    struct site *sites;
    uint8_t *entry_traits;         /* by function */
    size_t site_count, sites_size; /* the second is in bytes, of both arrays */

    const struct recording *filtered_for; /* whose filters its limits are */
    uint32_t named_in;                    /* a recording's `names` */

    struct captures *captures; /* NULL until a recording keeps values */

    struct stub_area *areas;  /* all are kept: a thread may be inside an old one */
    struct stub_area *linked; /* the one that its sites lead to, or NULL */
    bool is_on;               /* some site may be */
    bool lacks_in_line;       /* none of its sites may count by itself */
    uint32_t patched_for;     /* a plan's generation, or 0 if its sites may be in any state */
    struct module_memory wake_lists[2]; /* by enum wake_reason */
    uint32_t wake_revision;

    /* For libcalls.h. */
    const struct module *importer; /* if this is a module of wrappers: whose calls they take */
    const void *linked_for;        /* the recording for which its own calls were last wrapped */
    struct module_memory made[MADE_KINDS];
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

/* Loaded, and with ids. */
static inline bool module_is_traced(const struct module *module)
{
    return module->abi && module->is_prepared && module->first_id;
}

static inline bool site_is_entry(const struct site *site)
{
    return site->kind == FTRACE_SITE_ENTER || site->kind == FTRACE_SITE_LEAF;
}

static inline uintptr_t site_start(const struct site *site)
{
    return site->address - (site->is_wide ? ARCH_SITE_PREFIXES : 0);
}

void module_add(const struct ftrace_module *abi, const struct module_place *place);
/* For one that is leaving memory. Its sites stay as they are: if the process is exiting, other
 * threads and later destructors may still call into it. */
void module_remove(struct module *module);
/* Sets `first_id`, to 0 if there are no more. */
void module_take_ids(struct module *module);
/* `is_excluded` only if it cannot be counted. */
struct catalog_entry module_function(const struct module *module, size_t index);
/* With no id. It has no source, so its file is the library's name. */
struct catalog_entry module_library_function(const char *symbol, const char *short_name,
                                             const char *library);

#endif
