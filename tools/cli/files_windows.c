#include "cli/files_windows.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include "base/memory.h"

FILE *files_create_beside(const char *path, char **temporary)
{
    *temporary = memory_format("%s.%lu.tmp", path, GetCurrentProcessId());
    int file = _open(*temporary, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return file < 0 ? NULL : _fdopen(file, "wb");
}

bool files_rename(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    errno = GetLastError() == ERROR_SHARING_VIOLATION ? EBUSY : EACCES;
    return false;
}
