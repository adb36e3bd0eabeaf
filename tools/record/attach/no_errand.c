/* For a processor on which a thread cannot come back from a script by itself. */
#include "record/attach/errand.h"

const bool errand_is_supported = false;
const uint8_t errand_code[1];
const uint32_t errand_code_size;

bool errand_look(uint32_t pid, uint32_t tid, struct errand_pose *pose)
{
    (void)pid, (void)tid, (void)pose;
    return false;
}

uint64_t errand_script_address(uint64_t stack)
{
    return stack;
}

bool errand_send(struct errand *errand, const struct script *script)
{
    (void)errand, (void)script;
    return false;
}
