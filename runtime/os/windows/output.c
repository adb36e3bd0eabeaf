/* The trace file. Processes that share it agree through locks on two bytes far past its end, which
 * the system drops when they die. */
#include <string.h>

#include "event_layout.h"
#include "internal.h"

enum {
    GRANULE = 4096,
    VIEW_ALIGNMENT = 1 << 16, /* of a view's address, and of its offset in the file */
    LOCK_OPENING = 0,
    LOCK_USERS = 1,
};

static HANDLE file;

static OVERLAPPED place_of(DWORD lock)
{
    return (OVERLAPPED){.Offset = lock, .OffsetHigh = 1 << 30};
}

static bool take(DWORD lock, DWORD how)
{
    OVERLAPPED place = place_of(lock);
    return LockFileEx(file, how, 0, 1, 0, &place);
}

static void release(DWORD lock)
{
    OVERLAPPED place = place_of(lock);
    UnlockFileEx(file, 0, 1, 0, &place);
}

/* A mapping that reaches past the end of the file makes it grow, or fails if the disk is full. */
static void *map_part(uint64_t offset, size_t size)
{
    uint64_t end = offset + size, slack = offset % VIEW_ALIGNMENT, start = offset - slack;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, end >> 32, (DWORD)end, NULL);
    if (!mapping)
        return NULL;
    char *view = MapViewOfFile(mapping, FILE_MAP_WRITE, start >> 32, (DWORD)start, end - start);
    CloseHandle(mapping);
    return view ? view + slack : NULL;
}

static void unmap_part(void *part)
{
    UnmapViewOfFile((char *)part - (uintptr_t)part % VIEW_ALIGNMENT);
}

static struct raw_header *start_or_join(void (*describe)(struct raw_header *header))
{
    bool is_first = take(LOCK_USERS, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY);
    if (is_first)
        release(LOCK_USERS);
    if (!take(LOCK_USERS, 0) || (is_first && !SetEndOfFile(file)))
        return NULL;
    struct raw_header *header = map_part(0, GRANULE);
    if (!header)
        return NULL;
    if (is_first)
        describe(header);
    if (memcmp(header->magic, RAW_MAGIC, sizeof header->magic) == 0 &&
        header->version == RAW_VERSION)
        return header;
    unmap_part(header);
    return NULL;
}

struct raw_header *os_output_open(const char *path, void (*describe)(struct raw_header *header))
{
    wchar_t wide[PATH_LIMIT];
    if (!to_utf16(path, wide, PATH_LIMIT))
        return NULL;
    file = CreateFileW(wide, GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS,
                       FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    struct raw_header *header =
        take(LOCK_OPENING, LOCKFILE_EXCLUSIVE_LOCK) ? start_or_join(describe) : NULL;
    release(LOCK_OPENING);
    if (!header)
        CloseHandle(file);
    return header;
}

/* Splits the command line as the C library does, and returns the size of the arguments. */
static size_t split_arguments(const wchar_t *line, wchar_t *out, size_t limit)
{
    size_t size = 0, backslashes = 0;
    bool is_quoted = false, is_in_word = false;
    for (; *line && size < limit - 1; line++) {
        bool is_blank = !is_quoted && (*line == L' ' || *line == L'\t');
        if (*line == L'"') {
            size -= (backslashes + 1) / 2;
            if (backslashes % 2)
                out[size++] = L'"';
            else
                is_quoted = !is_quoted;
        } else if (!is_blank || is_in_word) {
            out[size++] = is_blank ? 0 : *line;
        }
        is_in_word = !is_blank;
        backslashes = *line == L'\\' ? backslashes + 1 : 0;
    }
    if (is_in_word)
        out[size++] = 0;
    return size;
}

void os_output_describe(struct raw_header *header)
{
    header->granule = GRANULE;
    wchar_t text[sizeof header->command / 3]; /* a unit takes three bytes of UTF-8 at most */
    if (GetComputerNameW(text, &(DWORD){ARRAYSIZE(text)}))
        to_utf8(text, header->host, sizeof header->host);
    int size = (int)split_arguments(GetCommandLineW(), text, ARRAYSIZE(text));
    header->command_size = WideCharToMultiByte(CP_UTF8, 0, text, size, header->command,
                                               sizeof header->command - 1, NULL, NULL);
}

/* A view cannot be laid over another, so the window moves. Only a hook that a signal had
 * interrupted could still write to the old one, and Windows has no signals. */
bool os_output_map(const char *path, uint64_t nonce, uint64_t offset, size_t size, void **window)
{
    (void)path;
    (void)nonce;
    void *part = map_part(offset, size);
    if (!part)
        return false;
    if (*window)
        unmap_part(*window);
    *window = part;
    return true;
}
