/* MinGW has no libiberty, but libstdc++ holds the same code, which always gives the signature. */
#include "symbol/demangler.h"

#include <string.h>

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static void remove_parameters(char *name)
{
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth) {
            *at = 0;
            return;
        }
    }
}

char *demangler_read(const char *symbol, bool with_signature)
{
    char *name = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (name && !with_signature)
        remove_parameters(name);
    return name;
}
