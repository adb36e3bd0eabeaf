/* For a runtime that cannot count in line: its sites count through stubs. */
#include "in_line.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void in_line_init(void) {}

bool in_line_is_possible(void)
{
    return false;
}

bool in_line_suits(const struct code_range *code)
{
    return false;
}

bool in_line_set_base(const void *base)
{
    return false;
}
