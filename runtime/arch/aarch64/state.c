/* Finds which register state state.S must save. */
#include <sys/auxv.h>

#include "arch.h"

/* Older C libraries lack the kernel's names for these. */
enum { CAPABILITY_SVE = 1 << 22, CAPABILITY2_SME = 1 << 23 };

bool has_sve, has_sme;

void arch_init(void)
{
    has_sve = getauxval(AT_HWCAP) & CAPABILITY_SVE;
    has_sme = getauxval(AT_HWCAP2) & CAPABILITY2_SME;
}
