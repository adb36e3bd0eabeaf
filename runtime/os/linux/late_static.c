/* The linker has bound everything. */
#include "late.h"

void late_init(void) {}

void late_bind_stand_ins(bool are_wanted)
{
    (void)are_wanted;
}
