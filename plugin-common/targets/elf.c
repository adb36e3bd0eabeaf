#include "elf.h"

#include <libiberty.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

/* The end of a .pushsection for the group that the linker keeps once in each module. */
#define MODULE_GROUP "," FTRACE_STATE_SYMBOL ",comdat\n"

/* GNU as takes time in the square of the number of sections with one name. Past this many in a
 * unit, descriptors go in the plain section, where a duplicate costs 16 bytes. */
enum { DESCRIPTOR_GROUP_LIMIT = 2000 };

char *ftrace_elf_descriptor(const struct ftrace_descriptor_parts *parts, bool shared)
{
    static _Atomic unsigned groups;
    const char *symbol = parts->symbol;
    char *section = shared && groups++ < DESCRIPTOR_GROUP_LIMIT
                        ? ftrace_format("\"aGR\",@progbits,%s,comdat", symbol)
                        : xstrdup("\"aR\",@progbits");
    char *text = ftrace_format(".ifndef %1$s\n"
                               ".pushsection .rodata.str1.1,\"aMS\",@progbits,1\n"
                               "%3$s"
                               ".popsection\n"
                               ".pushsection ftrace_functions,%2$s\n"
                               ".balign 16\n"
                               ".weak %1$s\n"
                               ".hidden %1$s\n"
                               "%1$s: %4$s"
                               ".popsection\n"
                               ".endif\n",
                               symbol, section, parts->strings, parts->fields);
    free(section);
    return text;
}

/* "?" puts the entry in the group of the code around it, so that both are discarded together.
 * Nothing else refers to a table: the empty relocation is what keeps it under --gc-sections. */
char *ftrace_elf_table_entry(const char *site, const char *more, unsigned table,
                             const char *no_relocation)
{
    char unique[32] = "";
    if (table)
        snprintf(unique, sizeof unique, ",unique,%u", table);
    return ftrace_format(".pushsection ftrace_sites,\"a?\",@progbits%s\n"
                         ".balign 4\n"
                         "7302: .long %s-.%s\n"
                         ".popsection\n"
                         ".reloc %s, %s, 7302b",
                         unique, site, more, site, no_relocation);
}

/* Priority 0 runs before every constructor of the module, and after every destructor. */
static char *notifier(const char *array, const char *callee, char *(*notify)(const char *callee))
{
    char *code = notify(callee);
    char *text = ftrace_format(".weak %2$s\n"
                               ".pushsection .text.__ftrace_module,\"axG\",@progbits" MODULE_GROUP
                               ".balign 4\n"
                               ".type %2$s_module,@function\n"
                               "%2$s_module:\n"
                               ".cfi_startproc\n"
                               "%3$s"
                               ".cfi_endproc\n"
                               ".size %2$s_module,.-%2$s_module\n"
                               ".popsection\n"
                               ".pushsection .%1$s.00000,\"awG\",@%1$s" MODULE_GROUP ".balign 8\n"
                               ".quad %2$s_module\n"
                               ".popsection\n",
                               array, callee, code);
    free(code);
    return text;
}

char *ftrace_elf_module(char *(*notify)(const char *callee))
{
    char *constructor = notifier("init_array", "__ftrace_register", notify);
    char *destructor = notifier("fini_array", "__ftrace_unregister", notify);
    /* clang-format off */
    char *text = ftrace_format(
        ".ifndef " FTRACE_ELF_MODULE "\n"
        ".pushsection .bss." FTRACE_STATE_SYMBOL ",\"awG\",@nobits" MODULE_GROUP
        ".balign 8\n"
        ".weak " FTRACE_STATE_SYMBOL "\n"
        ".hidden " FTRACE_STATE_SYMBOL "\n"
        ".type " FTRACE_STATE_SYMBOL ",@object\n"
        FTRACE_STATE_SYMBOL ": .zero %zu\n"
        ".size " FTRACE_STATE_SYMBOL ",.-" FTRACE_STATE_SYMBOL "\n"
        ".popsection\n"

        ".pushsection ftrace_sites,\"aG\",@progbits" MODULE_GROUP
        ".balign 4\n"
        ".Lftrace_anchor: .long 0\n"
        ".popsection\n"

        ".hidden __start_ftrace_functions\n"
        ".hidden __stop_ftrace_functions\n"
        ".pushsection .note.ftrace,\"aG\",@note" MODULE_GROUP
        ".balign 4\n"
        ".long %zu, %zu, %d\n"
        ".asciz \"" FTRACE_NOTE_NAME "\"\n"
        ".balign 4\n"
        FTRACE_ELF_MODULE ": .long %d\n"
        ".long __start_ftrace_functions-., __stop_ftrace_functions-.\n"
        ".long .Lftrace_anchor-., " FTRACE_STATE_SYMBOL "-.\n"
        ".popsection\n"
        "%s%s"
        ".endif\n",
        sizeof(struct ftrace_module_state), sizeof FTRACE_NOTE_NAME, sizeof(struct ftrace_module),
        FTRACE_NOTE_TYPE, FTRACE_ABI_VERSION, constructor, destructor);
    /* clang-format on */
    free(constructor);
    free(destructor);
    return text;
}
