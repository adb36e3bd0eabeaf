/* The file's owner is whoever has it open for writing, since that one shares it only with readers.
 */
#include "record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <windows.h>

#include "base/memory.h"

enum { SHARED_WITH_READERS = FILE_SHARE_READ | FILE_SHARE_DELETE };

static int last_errno(void)
{
    DWORD code = GetLastError();
    return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ? ENOENT
           : code == ERROR_INVALID_NAME                                 ? EINVAL
           : code == ERROR_DISK_FULL                                    ? ENOSPC
                                                                        : EACCES;
}

static FILE *stream_of(HANDLE file, const char *mode)
{
    int flags = (*mode == 'r' ? _O_RDONLY : _O_WRONLY) | _O_NOINHERIT;
    return file == INVALID_HANDLE_VALUE ? NULL
                                        : _fdopen(_open_osfhandle((intptr_t)file, flags), mode);
}

static HANDLE handle_of(const struct target *target)
{
    return (HANDLE)_get_osfhandle(_fileno(target->file));
}

bool target_open(struct target *target, const char *path, struct error *error)
{
    HANDLE file = CreateFileA(path, GENERIC_WRITE, SHARED_WITH_READERS, NULL, OPEN_ALWAYS,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail(error, "cannot write %s: %s. Name another file with -o.", path,
                    GetLastError() == ERROR_SHARING_VIOLATION
                        ? "another recording is writing it, or some program has it open"
                        : strerror(last_errno()));
    *target = (struct target){.path = path, .was_created = GetLastError() != ERROR_ALREADY_EXISTS};
    target->file = memory_checked(stream_of(file, "wb"));
    return true;
}

void target_begin(struct target *target)
{
    SetEndOfFile(handle_of(target));
}

void target_abandon(struct target *target)
{
    fclose(target->file);
    if (target->was_created)
        DeleteFileA(target->path);
}

bool target_is_replaceable(const char *path)
{
    HANDLE file = CreateFileA(path, GENERIC_READ, SHARED_WITH_READERS, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() != ERROR_SHARING_VIOLATION;
    bool is_file = GetFileType(file) == FILE_TYPE_DISK &&
                   !(GetFileAttributesA(path) & FILE_ATTRIBUTE_DIRECTORY);
    CloseHandle(file);
    return is_file;
}

int target_copy(const struct target *target, struct writer *writer, FILE *to,
                const struct writer_end *end)
{
    HANDLE ours = handle_of(target);
    FILE *so_far = NULL;
    if (GetFileType(ours) == FILE_TYPE_DISK)
        so_far = stream_of(
            ReOpenFile(ours, GENERIC_READ, SHARED_WITH_READERS | FILE_SHARE_WRITE, 0), "rb");
    int failure = writer_snapshot(writer, so_far, to, end);
    if (so_far)
        fclose(so_far);
    return failure;
}

int target_snapshot(const struct target *target, struct writer *writer, const char *path,
                    const struct writer_end *end)
{
    char *temporary = memory_format("%s.%lu.part", path, GetCurrentProcessId());
    FILE *snapshot = stream_of(
        CreateFileA(temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL),
        "wb");
    int failure = snapshot ? target_copy(target, writer, snapshot, end) : last_errno();
    if (snapshot && fclose(snapshot) != 0 && !failure)
        failure = errno;
    if (!failure && !MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING))
        failure = last_errno();
    if (snapshot && failure)
        DeleteFileA(temporary);
    free(temporary);
    return failure;
}
