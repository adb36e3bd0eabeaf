#include "sample/code/module_file.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <windows.h>
#include <xxhash.h>

#include "base/text.h"
#include "runtime/hook_abi.h"

/* It keeps nobody from replacing the file. */
static HANDLE open_file(const char *path, uint64_t *identity)
{
    HANDLE file =
        CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, 0, NULL);
    BY_HANDLE_FILE_INFORMATION status = {0};
    if (file != INVALID_HANDLE_VALUE &&
        (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &status))) {
        CloseHandle(file);
        file = INVALID_HANDLE_VALUE;
    }
    DWORD facts[] = {status.dwVolumeSerialNumber,
                     status.nFileIndexHigh,
                     status.nFileIndexLow,
                     status.nFileSizeLow,
                     status.ftLastWriteTime.dwHighDateTime,
                     status.ftLastWriteTime.dwLowDateTime};
    *identity = XXH3_64bits_withSeed(path, strlen(path), XXH3_64bits(facts, sizeof facts));
    return file;
}

/* The runtime is known by its name, since a program may have its own copy. */
bool module_file_examine(struct module_file *file, const char *path, const char *runtime)
{
    static const char *const served[] = {"ntdll.dll", "kernel32.dll", "kernelbase.dll",
                                         "msvcrt.dll"};
    (void)runtime;
    if (!*path)
        return false;
    const char *name = text_base_name(path);
    *file = (struct module_file){.is_runtime = _stricmp(name, FTRACE_COFF_RUNTIME) == 0};
    for (size_t i = 0; i < ARRAYSIZE(served); i++)
        file->serves_runtime |= _stricmp(name, served[i]) == 0;
    HANDLE handle = open_file(path, &file->identity);
    file->is_there = handle != INVALID_HANDLE_VALUE;
    if (file->is_there)
        CloseHandle(handle);
    return true;
}

int module_file_open(const struct module_file *file, const char *path)
{
    uint64_t identity;
    HANDLE handle = open_file(path, &identity);
    if (handle == INVALID_HANDLE_VALUE)
        return -1;
    int descriptor =
        identity == file->identity ? _open_osfhandle((intptr_t)handle, _O_RDONLY | _O_BINARY) : -1;
    if (descriptor < 0)
        CloseHandle(handle);
    return descriptor;
}
