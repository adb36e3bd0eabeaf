/* Instructions are spelled as bytes: under LTO, the syntax in force is not known until the link. */
#include <libiberty.h>
#include <stdlib.h>

#include "elf.h"
#include "targets.h"
#include "text.h"
#include "x86_64.h"

#define PREFIXES ".long 0x2e2e2e2e\n"
_Static_assert(FTRACE_X86_PREFIX == 0x2e && FTRACE_X86_PREFIXES == 4, "as spelled there");

static char *site_text(const struct ftrace_site *site)
{
    if (site->branch)
        return ftrace_x86_64_branch_site(site->descriptor, site->kind);
    bool is_wide = site->kind == FTRACE_SITE_ENTER || site->kind == FTRACE_SITE_LEAF;
    char *test = ftrace_x86_64_test(site->descriptor, ftrace_site_code(site, is_wide));
    char *entry = ftrace_elf_table_entry("7301b", "", site->table, "R_X86_64_NONE");
    char *text = concat(is_wide ? PREFIXES : "", "7301: ", test, entry, NULL);
    free(entry);
    free(test);
    return text;
}

static char *value_site_text(const char *state, const char *const *operands, unsigned words)
{
    (void)operands;
    (void)words;
    return ftrace_format(".byte 0x4c,0x8b,0x1d\n" /* mov state(%rip), %r11 */
                         ".long %s-4-.\n"
                         ".byte 0x4d,0x85,0xdb, 0x74,3\n" /* test %r11, %r11; je past the call */
                         ".byte 0x41,0xff,0x13",          /* call *(%r11) */
                         state);
}

static const struct ftrace_value_target values = {
    .gcc_clobbers = (const char *const[]){"r11", NULL},
    .llvm_clobbers = "~{r11}",
    .gcc_constraints = {"a", "d"},
    .llvm_constraints = {"{ax}", "{dx}"},
    .site = value_site_text,
};

static char *notify(const char *callee)
{
    return ftrace_format(".byte 0xf3,0x0f,0x1e,0xfa\n" /* endbr64 */
                         ".byte 0x48,0x8b,0x05\n"      /* mov callee@GOTPCREL(%rip), %rax */
                         ".long %s@GOTPCREL-4\n"
                         ".byte 0x48,0x85,0xc0, 0x74,9\n" /* test %rax, %rax; je to the ret */
                         ".byte 0x48,0x8d,0x3d\n"         /* lea module(%rip), %rdi */
                         ".long " FTRACE_ELF_MODULE "-4-.\n"
                         ".byte 0xff,0xe0, 0xc3\n", /* jmp *%rax; ret */
                         callee);
}

static char *module_text(void)
{
    return ftrace_elf_module(notify);
}

const struct ftrace_target ftrace_target_x86_64_elf = {
    .architecture = "x86_64",
    .system = "linux",
    .gcc_clobbers = (const char *const[]){"cc", NULL},
    .llvm_clobbers = "~{flags}",
    .chain_mark = FTRACE_X86_CHAIN_MARK,
    .word_directive = ".long",
    .site = site_text,
    .descriptor = ftrace_elf_descriptor,
    .module = module_text,
    .values = &values,
};
