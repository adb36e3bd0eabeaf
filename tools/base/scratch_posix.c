#include "base/scratch.h"

FILE *scratch_open(void)
{
    return tmpfile();
}
