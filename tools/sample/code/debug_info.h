/* What DWARF says of an address: its line, and the functions that were inlined around it. It is
 * read as it is asked about. Addresses are those of the file that holds it. */
#ifndef FTRACE_SAMPLE_CODE_DEBUG_INFO_H
#define FTRACE_SAMPLE_CODE_DEBUG_INFO_H

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "base/memory.h"

/* The whole file holds units, those hold functions, and those hold inlined functions. */
struct scope {
    Dwarf_Die die;
    uint64_t start; /* of its first range */
    uint32_t code;  /* the caller's; CODE_UNKNOWN at first */
    bool is_read;
    ARRAY(struct scope_range) ranges; /* of those inside it, in order */
    struct scope *next;               /* among all, to free them */
};

struct source_place {
    char *file; /* to be freed; NULL if it is unknown */
    uint32_t line;
};

/* Set `dwarf`, which may be NULL, and zero the rest. */
struct debug_info {
    Dwarf *dwarf;
    struct scope whole;
};

/* The scope directly inside `outer` that holds the address, or NULL. For NULL, the function. */
struct scope *debug_info_scope(struct debug_info *info, struct scope *outer, uint64_t address);
struct source_place debug_info_line(struct debug_info *info, uint64_t address);
void debug_info_free(struct debug_info *info);

/* Each is NULL if there is none. The first is mangled if it can be. */
const char *scope_name(struct scope *scope);
const char *scope_identifier(struct scope *scope);
bool scope_is_declared(struct scope *scope);
struct source_place scope_declaration(struct scope *scope);
/* GCC may split a function, and then inline one part into the other as if it called itself. */
bool scope_may_be_part(struct scope *scope);

#endif
