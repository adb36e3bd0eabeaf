/* libdw's own lookups will not do: they find a unit through .debug_aranges, which Clang leaves out,
 * and walk all of its entries for each address. */
#include "sample/code/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "base/memory.h"
#include "base/search.h"
#include "sample/code/code.h"

enum { NESTING_LIMIT = 256 };

struct scope {
    Dwarf_Die die;
    uint64_t start;
    uint32_t code;
    bool is_read;
    ARRAY(struct scope_range) ranges; /* of those inside it, in order */
    struct scope *next;               /* among all, to free them */
};

struct debug_info {
    Dwarf *dwarf;
    struct scope whole;
};

struct scope_range {
    uint64_t start, end;
    struct scope *scope;
};

struct debug_info *debug_info_open(void *dwarf)
{
    struct debug_info *info = memory_new(1, sizeof *info);
    info->dwarf = dwarf;
    return info;
}

static void add_scope(struct debug_info *info, struct scope *outer, Dwarf_Die *die)
{
    struct scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start <= 1 || start >= end) /* the linker discarded it */
            continue;
        if (!scope) {
            scope = memory_new(1, sizeof *scope);
            *scope = (struct scope){*die, start, CODE_UNKNOWN, .next = info->whole.next};
            info->whole.next = scope;
        }
        *ARRAY_ADD(outer->ranges) = (struct scope_range){start, end, scope};
    }
}

/* A function may be defined anywhere, even in a class within another function. */
static void add_scopes(struct debug_info *info, struct scope *outer, Dwarf_Die *parent, int wanted,
                       unsigned depth)
{
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == wanted)
            add_scope(info, outer, &die);
        if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
            (wanted == DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine))
            add_scopes(info, outer, &die, wanted, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct scope_range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void read_scope(struct debug_info *info, struct scope *scope)
{
    Dwarf_Die die, split;
    uint8_t type;
    if (scope == &info->whole) {
        for (Dwarf_CU *unit = NULL;
             info->dwarf && dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
            add_scope(info, scope, &die);
    } else if (dwarf_tag(&scope->die) == DW_TAG_subprogram ||
               dwarf_tag(&scope->die) == DW_TAG_inlined_subroutine) {
        add_scopes(info, scope, &scope->die, DW_TAG_inlined_subroutine, 0);
    } else if (dwarf_cu_info(scope->die.cu, NULL, &type, &die, &split, NULL, NULL, NULL) == 0) {
        add_scopes(info, scope, type == DW_UT_skeleton ? &split : &die, DW_TAG_subprogram, 0);
    }
    if (scope->ranges.count)
        qsort(scope->ranges.items, scope->ranges.count, sizeof *scope->ranges.items,
              compare_ranges);
    scope->is_read = true;
}

static struct scope *inside(struct debug_info *info, struct scope *outer, uint64_t address)
{
    if (!outer)
        return NULL;
    if (!outer->is_read)
        read_scope(info, outer);
    const struct scope_range *ranges = outer->ranges.items, next = {.start = address + 1};
    size_t before = search_before(&next, ranges, outer->ranges.count, sizeof next, compare_ranges);
    return before && address < ranges[before - 1].end ? ranges[before - 1].scope : NULL;
}

struct scope *debug_info_scope(struct debug_info *info, struct scope *outer, uint64_t address)
{
    return inside(info, outer ? outer : inside(info, &info->whole, address), address);
}

/* Removes each "./", and each "folder/../", as the plugin does. */
static void normalise(char *path)
{
    char *to = path;
    for (const char *from = path; *from;) {
        size_t length = strcspn(from + 1, "/") + 1;
        if (length == 3 && strncmp(from, "/..", length) == 0) {
            to = to > path ? memrchr(path, '/', (size_t)(to - path)) : path;
        } else if (strncmp(from, "/.", length) != 0) {
            to = (char *)memmove(to, from, length) + length;
        }
        from += length;
    }
    *to = 0;
}

static struct source_place place_in(Dwarf_Die *unit, const char *file, uint64_t line)
{
    if (!file)
        return (struct source_place){0};
    Dwarf_Attribute room;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &room));
    bool is_joined = *file != '/' && folder && (*folder == '/' || *file != '.');
    char *path =
        memory_format("%.2000s%s%.2000s", is_joined ? folder : "", is_joined ? "/" : "", file);
    if (*path == '/')
        normalise(path);
    return (struct source_place){path, (uint32_t)line};
}

struct source_place debug_info_line(struct debug_info *info, uint64_t address)
{
    struct scope *unit = inside(info, &info->whole, address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_place){0};
    return place_in(&unit->die, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
}

void debug_info_free(struct debug_info *info)
{
    free(info->whole.ranges.items);
    for (struct scope *scope = info->whole.next, *next; scope; scope = next) {
        next = scope->next;
        free(scope->ranges.items);
        free(scope);
    }
    free(info);
}

uint64_t scope_start(const struct scope *scope)
{
    return scope->start;
}

uint32_t *scope_code(struct scope *scope)
{
    return &scope->code;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute room;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &room));
    return text && *text ? text : NULL;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute room;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &room), &number) ? 0 : number;
}

static bool follow(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute room;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &room), die) != NULL;
}

const char *scope_identifier(struct scope *scope)
{
    return text_of(&scope->die, DW_AT_name);
}

const char *scope_name(struct scope *scope)
{
    const char *name = text_of(&scope->die, DW_AT_linkage_name);
    if (!name)
        name = text_of(&scope->die, DW_AT_MIPS_linkage_name);
    return name ? name : scope_identifier(scope);
}

/* GCC gives a lambda or an implicit member no place, so that of its class must do. */
static Dwarf_Die declared(const struct scope *scope)
{
    Dwarf_Die die = scope->die;
    if (!dwarf_hasattr_integrate(&die, DW_AT_decl_file) && follow(&die, DW_AT_object_pointer))
        for (int i = 0; i < NESTING_LIMIT && follow(&die, DW_AT_type); i++) {
        }
    return die;
}

bool scope_is_declared(struct scope *scope)
{
    Dwarf_Die die = declared(scope);
    return dwarf_hasattr_integrate(&die, DW_AT_decl_file);
}

/* dwarf_decl_file() refuses file 0, which is the main file in Clang's DWARF 5. */
struct source_place scope_declaration(struct scope *scope)
{
    Dwarf_Attribute file;
    Dwarf_Word index;
    Dwarf_Die die = declared(scope), unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_file, &file), &index) != 0 ||
        !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct source_place){0};
    return place_in(&unit, dwarf_filesrc(files, index, NULL, NULL),
                    number_of(&die, DW_AT_decl_line));
}

bool scope_may_be_part(struct scope *scope)
{
    Dwarf_Die *die = &scope->die;
    return number_of(die, DW_AT_call_line) == number_of(die, DW_AT_decl_line) &&
           number_of(die, DW_AT_call_column) == number_of(die, DW_AT_decl_column);
}
