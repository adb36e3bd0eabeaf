/* A branch site, as runtime/hook_abi.h gives it. Windows has no table of them, but no compiler
 * writes these bytes for any other reason. */
#ifndef FTRACE_SAMPLE_WINDOWS_BRANCH_SITE_H
#define FTRACE_SAMPLE_WINDOWS_BRANCH_SITE_H

#include <string.h>

#include "runtime/hook_abi.h"

enum { BRANCH_SITE_BYTES = 20 };

static inline bool is_branch_site(const uint8_t *code, size_t size)
{
    return size >= BRANCH_SITE_BYTES && code[0] == 0x80 && code[1] == 0x3d &&
           memcmp(code + 6, "\0\x74\x0b\xff\x15", 5) == 0 && code[15] == FTRACE_X86_SITE_OFF;
}

#endif
