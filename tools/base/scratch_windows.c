#include <errno.h>
#include <windows.h>

#include "base/scratch.h"

/* tmpfile() would write to the root of the drive, which few users may do. */
FILE *scratch_open(void)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    if (!GetTempPathW(ARRAYSIZE(folder), folder) || !GetTempFileNameW(folder, L"ftr", 0, path)) {
        errno = GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
        return NULL;
    }
    return _wfopen(path, L"w+bTD");
}
