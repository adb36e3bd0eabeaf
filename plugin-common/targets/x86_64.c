/* Instructions are spelled as bytes: under LTO, the syntax in force is not known until the link. */
#include "x86_64.h"

#include <stddef.h>
#include <stdlib.h>

#include "text.h"

char *ftrace_x86_64_test(const char *descriptor, unsigned code)
{
    return ftrace_format(".byte %#x\n.long %s+%u-4-.\n", FTRACE_X86_SITE_OFF, descriptor, code);
}

char *ftrace_x86_64_branch_site(const char *descriptor, enum ftrace_site_kind kind)
{
    char *test = ftrace_x86_64_test(descriptor, kind);
    char *text = ftrace_format(
        ".byte 0x80,0x3d\n" /* cmpb $0, state.on(%rip) */
        ".long " FTRACE_STATE_SYMBOL "+%zu-5-.\n"
        ".byte 0, 0x74,11, 0xff,0x15\n" /* je past the test; call *hook(%rip) */
        ".long " FTRACE_STATE_SYMBOL "+%zu-4-.\n"
        "%s",
        offsetof(struct ftrace_module_state, on), offsetof(struct ftrace_module_state, hook), test);
    free(test);
    return text;
}
