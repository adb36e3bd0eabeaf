#include <errno.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#include "cli/destination.h"
#include "cli/files_windows.h"
#include "cli/message.h"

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

struct destination destination_open(const char *path, const struct trace *trace)
{
    struct destination destination = {path, .stream = stdout};
    if (strcmp(path, "-") == 0)
        return destination;
    BY_HANDLE_FILE_INFORMATION old, input;
    enum kind kind = identify(path, &old);
    for (size_t i = 0; kind == KIND_FILE && i < trace->files.count; i++)
        if (identify(trace->files.items[i].path, &input) == KIND_FILE &&
            input.dwVolumeSerialNumber == old.dwVolumeSerialNumber &&
            input.nFileIndexHigh == old.nFileIndexHigh && input.nFileIndexLow == old.nFileIndexLow)
            die("%s is the trace itself. Give -o another name.", path);
    destination.stream =
        kind == KIND_DEVICE ? fopen(path, "wb") : files_create_beside(path, &destination.temporary);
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
        (destination->temporary && !files_rename(destination->temporary, destination->path)))
        die("cannot write %s: %s", destination->path, strerror(errno));
    unfinished.temporary = NULL;
    free(destination->temporary);
}

bool destination_show(const char *path)
{
    enum { LAST_ERROR_CODE = 32 };
    /* The shell would run a file whose name says that it is a program. */
    const char *extension = strrchr(path, '.');
    if (!extension || (_stricmp(extension, ".html") != 0 && _stricmp(extension, ".htm") != 0))
        return false;
    char *absolute = _fullpath(NULL, path, 0);
    bool started = absolute && (INT_PTR)ShellExecuteA(NULL, "open", absolute, NULL, NULL,
                                                      SW_SHOWNORMAL) > LAST_ERROR_CODE;
    free(absolute);
    return started;
}
