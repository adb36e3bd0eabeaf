#include "symbol/name.h"

#include <demangle.h>
#include <string.h>

#include "base/memory.h"

char *symbol_name(const char *symbol, bool with_signature)
{
    char *name = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_signature ? DMGL_PARAMS : 0));
    if (!name)
        return memory_text(symbol, strlen(symbol));
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    return name;
}
