/* Paths and arguments are UTF-8 here too: ftrace.manifest makes that the process's code page. */
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#include "present/system.h"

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

/* The handlers restore the console, and remove an unfinished file. */
void system_exit(int status)
{
    exit(status);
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

char *system_own_path(void)
{
    return _strdup(_pgmptr);
}

bool system_exists(const char *path)
{
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

bool system_show(const char *path)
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

uint64_t system_milliseconds(void)
{
    return GetTickCount64();
}
