/* What DWARF says of an address: its line, and the functions that were inlined around it. It is
 * read as it is asked about. Addresses are those of the file that holds it. */
#ifndef FTRACE_SAMPLE_CODE_DEBUG_INFO_H
#define FTRACE_SAMPLE_CODE_DEBUG_INFO_H

#include <stdbool.h>
#include <stdint.h>

/* The whole file holds units, those hold functions, and those hold inlined functions. */
struct scope;

struct source_place {
    char *file; /* to be freed; NULL if it is unknown */
    uint32_t line;
};

/* `dwarf` is libdw's, or NULL for a file with none. */
struct debug_info *debug_info_open(void *dwarf);
/* The scope directly inside `outer` that holds the address, or NULL. For NULL, the function. */
struct scope *debug_info_scope(struct debug_info *info, struct scope *outer, uint64_t address);
struct source_place debug_info_line(struct debug_info *info, uint64_t address);
void debug_info_free(struct debug_info *info);

/* Of its first range. */
uint64_t scope_start(const struct scope *scope);
/* The caller's word, which is CODE_UNKNOWN at first. */
uint32_t *scope_code(struct scope *scope);
/* Each is NULL if there is none. The first is mangled if it can be. */
const char *scope_name(struct scope *scope);
const char *scope_identifier(struct scope *scope);
bool scope_is_declared(struct scope *scope);
struct source_place scope_declaration(struct scope *scope);
/* GCC may split a function, and then inline one part into the other as if it called itself. */
bool scope_may_be_part(struct scope *scope);

#endif
