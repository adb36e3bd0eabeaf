/* All the assembly text that a back end emits: sites, descriptors and the module's own data.
 * The text reads the same in AT&T and Intel syntax. The caller frees each returned string. */
#ifndef FTRACE_PLUGIN_ASSEMBLY_H
#define FTRACE_PLUGIN_ASSEMBLY_H

#include "target_shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NULL if there is no support for `triple`. */
const struct ftrace_target *ftrace_target_for(const char *triple);

/* For flags such as -mx32, which change the ABI of a supported triple. */
#define FTRACE_UNFIT_ABI                                                                       \
    "only little-endian 64-bit code can be traced: compile for such a target, or without the " \
    "plugin"

/* The text of a volatile asm statement with no operands. It holds none of % $ { | }, so it is also
 * its own template in GCC and LLVM. */
char *ftrace_site_text(const struct ftrace_target *target, const struct ftrace_site *site);

/* Likewise for a site of kind FTRACE_SITE_VALUE, with an operand for each word. */
char *ftrace_value_site_text(const struct ftrace_target *target, const struct ftrace_site *site,
                             const char *state, const char *const *operands, unsigned words);

/* Reads back what those wrote, with `table` 0. False for any other asm statement. */
bool ftrace_site_parse(const char *text, struct ftrace_site *site);

/* Top-level asm, harmless when repeated in a unit. A descriptor that other units may define too (a
 * function from a header, or with vague linkage) is `shared`, and the linker keeps one copy. */
char *ftrace_descriptor_text(const struct ftrace_target *target,
                             const struct ftrace_source_function *function, bool shared);

/* Top-level asm for each unit that has a descriptor, harmless when repeated. */
char *ftrace_module_text(const struct ftrace_target *target);

#ifdef __cplusplus
}
#endif

#endif
