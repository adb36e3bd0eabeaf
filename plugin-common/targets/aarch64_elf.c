#include <libiberty.h>
#include <stddef.h>
#include <stdlib.h>

#include "elf.h"
#include "targets.h"
#include "text.h"

static char *site_text(const struct ftrace_site *site)
{
    if (site->branch)
        return ftrace_format("adrp x17, %1$s+%2$zu\n"
                             "ldrb w17, [x17, :lo12:%1$s+%2$zu]\n"
                             "cbz w17, 7301f\n"
                             "adrp x17, %1$s+%3$zu\n"
                             "ldr x17, [x17, :lo12:%1$s+%3$zu]\n"
                             "adrp x16, %4$s+%5$d\n"
                             "add x16, x16, :lo12:%4$s+%5$d\n"
                             "blr x17\n"
                             "7301:",
                             FTRACE_STATE_SYMBOL, offsetof(struct ftrace_module_state, on),
                             offsetof(struct ftrace_module_state, hook), site->descriptor,
                             site->kind);
    /* The relocation to the entry is also what keeps a linker from folding two functions. */
    char *target = ftrace_format(", %s+%u-.", site->descriptor, ftrace_site_code(site, false));
    char *entry = ftrace_elf_table_entry("7301b", target, site->table, "R_AARCH64_NONE");
    char *text = concat("7301: nop\n", entry, NULL);
    free(entry);
    free(target);
    return text;
}

static char *value_site_text(const char *state, const char *const *operands, unsigned words)
{
    return ftrace_format("adrp x16, %1$s\n"
                         "ldr x16, [x16, :lo12:%1$s]\n"
                         "cbz x16, 7301f\n"
                         "mov x14, %2$s\n"
                         "mov x15, %3$s\n"
                         "ldr x17, [x16]\n"
                         "blr x17\n"
                         "7301:",
                         state, operands[0], words > 1 ? operands[1] : "xzr");
}

static const struct ftrace_value_target values = {
    .gcc_clobbers = (const char *const[]){"x14", "x15", NULL},
    .llvm_clobbers = "~{x14},~{x15}",
    .gcc_constraints = {"r", "r"},
    .llvm_constraints = {"r", "r"},
    .site = value_site_text,
};

static char *notify(const char *callee)
{
    return ftrace_format("hint 34\n" /* bti c */
                         "adrp x16, :got:%1$s\n"
                         "ldr x16, [x16, :got_lo12:%1$s]\n"
                         "cbz x16, 7301f\n"
                         "adrp x0, " FTRACE_ELF_MODULE "\n"
                         "add x0, x0, :lo12:" FTRACE_ELF_MODULE "\n"
                         "br x16\n"
                         "7301: ret\n",
                         callee);
}

static char *module_text(void)
{
    return ftrace_elf_module(notify);
}

const struct ftrace_target ftrace_target_aarch64_elf = {
    .architecture = "aarch64-",
    .system = "linux",
    .gcc_clobbers = (const char *const[]){"x16", "x17", "x30", "cc", NULL},
    .llvm_clobbers = "~{x16},~{x17},~{lr},~{cc}",
    .chain_mark = 0xd28ccedf, /* mov xzr, #0x6676 */
    .word_directive = ".inst",
    .site = site_text,
    .descriptor = ftrace_elf_descriptor,
    .module = module_text,
    .values = &values,
};
