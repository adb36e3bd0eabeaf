/* A session on Windows, for the runtime and the recorder. It is one named section: a gap, the
 * struct session, and the pool. SESSION_VARIABLE holds the recorder's pid, which `pool_id` repeats,
 * and the nonce.
 *
 * A futex is an event that is named after its word, and exists while someone waits there. The
 * recorder holds the doorbell's for life, so whoever rings learns of its death. */
#ifndef FTRACE_SESSION_WINDOWS_H
#define FTRACE_SESSION_WINDOWS_H

#include <windows.h>

#include "session_layout.h"

/* The gap takes a wake table, which nobody reads on Windows. */
#define SECTION_SESSION CHUNK_BYTES
#define SECTION_POOL ((sizeof(struct session) / CHUNK_BYTES + 2) * CHUNK_BYTES)

struct session_name {
    char text[64];
};

/* Of the word at this offset from the session; or, for 0, of the section. */
static inline struct session_name session_name(uint32_t pid, uint64_t nonce, uint64_t offset)
{
    struct session_name name = {"Local\\ftrace-"};
    char *end = name.text + strlen(name.text);
    const uint64_t numbers[] = {pid, nonce, offset};
    for (size_t i = 0; i < ARRAYSIZE(numbers); i++)
        for (int shift = 60; shift >= 0; shift -= 4)
            *end++ = "0123456789abcdef"[numbers[i] >> shift & 15];
    return name;
}

/* False if nobody waits there. */
static inline bool session_set_event(struct session_name name)
{
    HANDLE event = OpenEventA(EVENT_MODIFY_STATE, FALSE, name.text);
    if (!event)
        return GetLastError() != ERROR_FILE_NOT_FOUND;
    SetEvent(event);
    CloseHandle(event);
    return true;
}

#endif
