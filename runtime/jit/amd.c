/* AMD's two interfaces: CodeAnalyst's CAJIT_ functions, and CodeXL's AMDTJitProfile ones. Both name
 * code in wide text. Sampled rows are whole functions, so files and lines are of no use. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <wchar.h>

#include "bridge.h"

enum { NAME_BYTES = 4096, REPLACEMENT = 0xfffd };

struct name {
    size_t length;
    char text[NAME_BYTES]; /* UTF-8, whatever the program's locale is */
};

/* Takes one character, which in UTF-16 may be a pair. */
static uint32_t next_character(const wchar_t **text)
{
    uint32_t first = (*text)[0], second = (*text)[1];
    ++*text;
    if (first >> 10 == 0xd800 >> 10 && second >> 10 == 0xdc00 >> 10) {
        ++*text;
        return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
    }
    return first > 0x10ffff || first >> 11 == 0xd800 >> 11 ? REPLACEMENT : first;
}

static void append(struct name *name, const wchar_t *text)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    while (text && *text && name->length + sizeof leads < NAME_BYTES) {
        uint32_t character = next_character(&text);
        unsigned more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
        name->text[name->length++] = (char)(leads[more] | character >> 6 * more);
        while (more--)
            name->text[name->length++] = (char)(0x80 | (character >> 6 * more & 0x3f));
    }
}

static void load(const void *address, unsigned size, const wchar_t *scope, const wchar_t *method)
{
    if (!ftrace_code_load)
        return;
    struct name name = {0};
    append(&name, scope);
    append(&name, name.length ? L"::" : NULL);
    append(&name, method);
    ftrace_code_load(name.text, address, size);
}

BRIDGE_EXPORT bool CAJIT_Initialize(void)
{
    return true;
}

BRIDGE_EXPORT bool CAJIT_LogJITCode(const void *address, unsigned size, const wchar_t *name)
{
    if (!address || !size)
        return false;
    load(address, size, NULL, name);
    return true;
}

/* The code may run on, so it keeps its names. */
BRIDGE_EXPORT void CAJIT_CompleteJITLog(void) {}

/* CodeXL's results, which are also its states. */
enum {
    DISABLED = -4,
    NOT_INITIALIZED,
    INVALID_ARGUMENT,
    SUCCESS = 0,
    INITIALIZED,
    ENABLED,
};

static _Atomic int state = DISABLED;

/* How AMDTJitMethodLoad begins. */
struct method_load {
    const void *address;
    unsigned size;
    const wchar_t *name, *class_name;
};

BRIDGE_EXPORT int AMDTJitProfileInitialize(const void *environment)
{
    (void)environment;
    state = ENABLED;
    return SUCCESS;
}

BRIDGE_EXPORT int AMDTJitProfileFinalize(void)
{
    state = DISABLED;
    return SUCCESS;
}

BRIDGE_EXPORT int AMDTJitProfileStatus(void)
{
    return state;
}

static int change_state(int from, int to, int if_there_already)
{
    if (atomic_compare_exchange_strong(&state, &from, to))
        return SUCCESS;
    return from == to ? if_there_already : NOT_INITIALIZED;
}

BRIDGE_EXPORT int AMDTJitProfileEnable(void)
{
    return change_state(INITIALIZED, ENABLED, ENABLED);
}

BRIDGE_EXPORT int AMDTJitProfileDisable(void)
{
    return change_state(ENABLED, INITIALIZED, DISABLED);
}

BRIDGE_EXPORT int AMDTJitProfileEnableDebugLog(int level)
{
    (void)level;
    return SUCCESS;
}

BRIDGE_EXPORT int AMDTJitProfileMethodLoad(const struct method_load *method)
{
    if (state != ENABLED)
        return DISABLED;
    if (!method || !method->address)
        return INVALID_ARGUMENT;
    load(method->address, method->size, method->class_name, method->name);
    return SUCCESS;
}

/* AMDTJitMethodUnload begins with the address. */
BRIDGE_EXPORT int AMDTJitProfileMethodUnload(const void *const *address)
{
    if (state != ENABLED)
        return DISABLED;
    if (!address)
        return INVALID_ARGUMENT;
    if (ftrace_code_unload)
        ftrace_code_unload(*address);
    return SUCCESS;
}
