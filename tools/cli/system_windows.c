/* Paths and arguments are UTF-8 here too: ftrace.manifest makes that the process's code page. */
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "base/memory.h"
#include "cli/files_windows.h"
#include "cli/system.h"

static UINT console_code_page;

static HANDLE handle_of(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

static void restore_console(void)
{
    fflush(stdout);
    SetConsoleOutputCP(console_code_page);
}

static void accept_escapes(FILE *stream)
{
    DWORD mode;
    if (GetConsoleMode(handle_of(stream), &mode))
        SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void system_prepare_output(void)
{
    _setmode(_fileno(stdout), _O_BINARY);
    accept_escapes(stdout);
    accept_escapes(stderr);
    console_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

bool system_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

size_t system_terminal_width(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen))
        return 0;
    return (size_t)screen.srWindow.Right - screen.srWindow.Left + 1;
}

bool system_is_file(FILE *stream)
{
    return GetFileType(handle_of(stream)) == FILE_TYPE_DISK;
}

bool system_exists(const char *path)
{
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

bool system_replace_file(const char *path, const void *content, size_t size)
{
    char *temporary;
    FILE *file = files_create_beside(path, &temporary);
    bool done = file && fwrite(content, 1, size, file) == size;
    done = file && fclose(file) == 0 && done && files_rename(temporary, path);
    int cause = errno;
    if (file && !done)
        remove(temporary);
    free(temporary);
    errno = cause;
    return done;
}

uint64_t system_milliseconds(void)
{
    return GetTickCount64();
}
