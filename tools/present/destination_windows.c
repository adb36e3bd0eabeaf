#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <sys/stat.h>
#include <windows.h>

#include "present/destination.h"
#include "present/message.h"

static struct destination unfinished;

/* An open file cannot be removed. */
void destination_abandon(void)
{
    const char *temporary = InterlockedExchangePointer((void **)&unfinished.temporary, NULL);
    if (!temporary)
        return;
    if (unfinished.stream)
        fclose(unfinished.stream);
    remove(temporary);
}

static BOOL WINAPI remove_and_end(DWORD event)
{
    (void)event;
    destination_abandon();
    return FALSE;
}

enum kind { KIND_ABSENT, KIND_FILE, KIND_DEVICE };

static enum kind identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity)
{
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return KIND_ABSENT;
    bool is_file =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, identity);
    CloseHandle(file);
    return is_file ? KIND_FILE : KIND_DEVICE;
}

bool destination_is(const char *path, const char *other)
{
    BY_HANDLE_FILE_INFORMATION a, b;
    return identify(path, &a) == KIND_FILE && identify(other, &b) == KIND_FILE &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

static FILE *create_beside(const char *path, char **temporary)
{
    *temporary = memory_format("%s.%lu.tmp", path, GetCurrentProcessId());
    int file = _open(*temporary, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return file < 0 ? NULL : _fdopen(file, "wb");
}

/* As POSIX's rename(), which replaces a file that is there. */
static bool replace(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    errno = GetLastError() == ERROR_SHARING_VIOLATION ? EBUSY : EACCES;
    return false;
}

struct destination destination_open(const char *path)
{
    struct destination destination = {path};
    BY_HANDLE_FILE_INFORMATION old;
    destination.stream = identify(path, &old) == KIND_DEVICE
                             ? fopen(path, "wb")
                             : create_beside(path, &destination.temporary);
    if (!destination.stream)
        die("cannot write %s: %s", path, strerror(errno));
    unfinished = destination;
    atexit(destination_abandon);
    SetConsoleCtrlHandler(remove_and_end, TRUE);
    return destination;
}

void destination_close(struct destination *destination)
{
    bool is_whole = fflush(destination->stream) == 0 && !ferror(destination->stream);
    unfinished.stream = NULL;
    if ((destination->stream != stdout && fclose(destination->stream) != 0) || !is_whole ||
        (destination->temporary && !replace(destination->temporary, destination->path)))
        die("cannot write %s: %s", destination->path, strerror(errno));
    unfinished.temporary = NULL;
    free(destination->temporary);
}
