#include "record/attach/script.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/memory.h"

_Static_assert(offsetof(struct script_call, arguments) == SCRIPT_CALL_ARGUMENTS &&
                   offsetof(struct script_call, result) == SCRIPT_CALL_RESULT &&
                   offsetof(struct script_call, stack) == SCRIPT_CALL_STACK &&
                   sizeof(struct script_call) == SCRIPT_CALL_BYTES,
               "the assembly reads these");

static void check_room(const struct script *script)
{
    assert((script->call_count + 1) * sizeof(struct script_call) + script->data_bytes <=
           SCRIPT_BYTES);
}

uint64_t script_add(struct script *script, const void *data, size_t size)
{
    script->data_bytes += (size + 7) / 8 * 8;
    check_room(script);
    size_t offset = SCRIPT_BYTES - script->data_bytes;
    if (data)
        memcpy(script->bytes + offset, data, size);
    return script->address + offset;
}

cell script_value(struct script *script, uint64_t value)
{
    return script_add(script, &value, sizeof value);
}

cell script_call(struct script *script, struct script_call call)
{
    cell zero = script_value(script, 0);
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = call.arguments[i] ? call.arguments[i] : zero;
    call.result = call.result ? call.result : script_value(script, UINT64_MAX);
    call.stack = script->stack;
    script->call_count++;
    check_room(script);
    memcpy(script->bytes + (script->call_count - 1) * sizeof call, &call, sizeof call);
    return call.result;
}

void script_take_stack(struct script *script)
{
    script->stack = SCRIPT_CALL(script, SYS_mmap, 0, script_value(script, SCRIPT_STACK_BYTES),
                                script_value(script, PROT_READ | PROT_WRITE),
                                script_value(script, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK),
                                script_value(script, UINT64_MAX));
}

void script_return_stack(struct script *script)
{
    cell stack = script->stack;
    script->stack = 0;
    SCRIPT_CALL(script, SYS_munmap, stack, script_value(script, SCRIPT_STACK_BYTES));
}
