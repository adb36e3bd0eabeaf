#include "symbol/demangler.h"

#include <demangle.h>

char *demangler_read(const char *symbol, bool with_signature)
{
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | (with_signature ? DMGL_PARAMS : 0));
}
