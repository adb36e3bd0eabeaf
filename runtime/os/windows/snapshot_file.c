/* A snapshot is written beside its place, and then moved there. */
#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#include "event_layout.h"
#include "internal.h"
#include "snapshot.h"

/* Too long for a thread's stack. */
struct draft {
    HANDLE file;
    wchar_t final[PATH_LIMIT], temporary[PATH_LIMIT + 32];
};

static int last_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    default:
        return EIO;
    }
}

/* False for a folder, a device, and a file that is being written. */
static bool is_replaceable(const wchar_t *path)
{
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return GetLastError() != ERROR_SHARING_VIOLATION;
    bool is_file = GetFileType(file) == FILE_TYPE_DISK &&
                   !(GetFileAttributesW(path) & FILE_ATTRIBUTE_DIRECTORY);
    CloseHandle(file);
    return is_file;
}

static int create(struct draft *draft, const char *path)
{
    if (!to_utf16(path, draft->final, PATH_LIMIT))
        return ENAMETOOLONG;
    if (!is_replaceable(draft->final))
        return SNAPSHOT_NOT_ITS_OWN;
    wchar_t *end = draft->temporary + wcslen(wcscpy(draft->temporary, draft->final));
    *end++ = L'.';
    wcscpy(end + wcslen(_ultow(GetCurrentThreadId(), end, 10)), L".part");
    draft->file = CreateFileW(draft->temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    return draft->file == INVALID_HANDLE_VALUE ? last_errno() : 0;
}

int os_snapshot_open(struct snapshot_file *file, const char *path)
{
    struct draft *draft = *file->state = os_allocate(sizeof *draft);
    if (!draft)
        return ENOMEM;
    int failure = create(draft, path);
    if (failure)
        os_free(draft, sizeof *draft);
    return failure;
}

int os_snapshot_append(struct snapshot_file *file, uint64_t offset, const uint8_t *bytes,
                       size_t size)
{
    (void)offset;
    const struct draft *draft = *file->state;
    DWORD written;
    return WriteFile(draft->file, bytes, (DWORD)size, &written, NULL) ? 0 : last_errno();
}

int os_snapshot_close(struct snapshot_file *file, bool is_wanted)
{
    struct draft *draft = *file->state;
    CloseHandle(draft->file);
    bool is_moved =
        is_wanted && MoveFileExW(draft->temporary, draft->final, MOVEFILE_REPLACE_EXISTING);
    int failure = is_wanted && !is_moved ? last_errno() : 0;
    if (!is_moved)
        DeleteFileW(draft->temporary);
    os_free(draft, sizeof *draft);
    return failure;
}
