/* What Windows does without. No package has libdw for it, so there is no debug information; and its
 * JITs write no files for perf. */
#include <stddef.h>

#include "sample/code/debug_info.h"
#include "sample/jit/jit_files.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct debug_info *debug_info_open(void *dwarf)
{
    return NULL;
}

struct scope *debug_info_scope(struct debug_info *info, struct scope *outer, uint64_t address)
{
    return NULL;
}

struct source_place debug_info_line(struct debug_info *info, uint64_t address)
{
    return (struct source_place){0};
}

void debug_info_free(struct debug_info *info) {}

/* There is no scope to call these with. */
#define UNREACHED(declaration) \
    declaration                \
    {                          \
        abort();               \
    }
UNREACHED(uint64_t scope_start(const struct scope *scope))
UNREACHED(uint32_t *scope_code(struct scope *scope))
UNREACHED(const char *scope_name(struct scope *scope))
UNREACHED(const char *scope_identifier(struct scope *scope))
UNREACHED(bool scope_is_declared(struct scope *scope))
UNREACHED(struct source_place scope_declaration(struct scope *scope))
UNREACHED(bool scope_may_be_part(struct scope *scope))

void jit_files_inherit(struct jit_files *files, const struct jit_files *parent) {}

void jit_files_see_mapping(struct jit_files *files, const char *path) {}

void jit_files_seek(struct jit_files *files) {}

void jit_files_read(struct jit_files *files, bool is_end) {}

uint64_t jit_files_known_until(const struct jit_files *files)
{
    return UINT64_MAX;
}

char *jit_files_warning(struct jit_files *files)
{
    return NULL;
}

void jit_files_close(struct jit_files *files) {}
