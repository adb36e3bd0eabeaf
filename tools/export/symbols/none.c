#include "export/symbols.h"

bool symbols_read(const char *path, struct symbols *symbols, struct error *error)
{
    (void)symbols;
    return fail(error, "this build cannot read the symbols of %s: export gmon on Linux", path);
}
