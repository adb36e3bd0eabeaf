#include "function.h"

#include "loss.h"

static uint32_t next_id = 1;

uint32_t function_take_ids(size_t count)
{
    if (count > EVENT_FUNCTION_LIMIT - next_id) {
        loss_add(LOSS_FUNCTIONS);
        return 0;
    }
    next_id += (uint32_t)count;
    return next_id - (uint32_t)count;
}

uint32_t function_id_limit(void)
{
    return next_id;
}
