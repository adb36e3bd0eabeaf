/* Windows does not say which system call a thread is in. */
#include "record/blockage.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool blockage_find(uint32_t tid, struct blockage *blockage)
{
    return false;
}

bool blockage_has_thread(uint32_t tid, uint32_t other)
{
    return false;
}
