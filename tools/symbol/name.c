#include "symbol/name.h"

#include <string.h>

#include "base/memory.h"
#include "symbol/demangler.h"

char *symbol_name(const char *symbol, bool with_signature)
{
    char *name = demangler_read(symbol, with_signature);
    if (!name)
        return memory_text(symbol, strlen(symbol));
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    return name;
}

/* Removes one suffix. Go's names have dots too, so it must be whole, and the last. */
static bool remove_suffix(char *name)
{
    static const char *const numbered[] = {".cold",     ".part", ".isra",  ".constprop",
                                           ".lto_priv", ".llvm", ".__uniq"};
    char *last = strrchr(name, '.');
    if (last && last > name && strcmp(last, ".cold") == 0) {
        *last = 0;
        return true;
    }
    if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
        return false;
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        size_t length = strlen(numbered[i]);
        if ((size_t)(last - name) > length && memcmp(last - length, numbered[i], length) == 0) {
            *(last - length) = 0;
            return true;
        }
    }
    return false;
}

char *symbol_source_name(const char *symbol, bool with_signature)
{
    char *name = memory_text(symbol, *symbol ? 1 + strcspn(symbol + 1, "@") : 0);
    while (remove_suffix(name)) {
    }
    char *demangled = symbol_name(name, with_signature);
    free(name);
    return demangled;
}
