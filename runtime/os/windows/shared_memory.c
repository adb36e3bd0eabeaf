/* A session on Windows: see session_windows.h. */
#include <stdlib.h>

#include "internal.h"
#include "session.h"
#include "session_windows.h"

static char *section_of(const struct session *session)
{
    return (char *)session - SECTION_SESSION;
}

static size_t size_of(const void *view)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(view, &region, sizeof region) ? region.RegionSize : 0;
}

struct session_recording *os_session_attach(const char *setting)
{
    char *nonce;
    uint32_t pid = strtoul(setting, &nonce, 10);
    HANDLE section = OpenFileMappingA(FILE_MAP_WRITE, FALSE,
                                      session_name(pid, strtoull(nonce, NULL, 16), 0).text);
    if (!section)
        return NULL;
    char *view = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0);
    CloseHandle(section);
    if (!view)
        return NULL;
    struct session_recording *ours =
        size_of(view) >= SECTION_POOL ? os_allocate(sizeof *ours) : NULL;
    if (ours)
        ours->session = (struct session *)(view + SECTION_SESSION);
    else
        UnmapViewOfFile(view);
    return ours;
}

void os_session_abandon(struct session_recording *ours)
{
    UnmapViewOfFile(section_of(ours->session));
    os_free(ours, sizeof *ours);
}

char *os_session_attach_pool(const struct session_recording *ours)
{
    char *pool = section_of(ours->session) + SECTION_POOL;
    return size_of(pool) >= (size_t)ours->pool_chunks * CHUNK_BYTES ? pool : NULL;
}

void os_session_locate(struct session_recording *ours)
{
    ours->recorder_sees_ids = true;
}

bool os_session_has_recorder(const struct session_recording *ours)
{
    return !*(volatile char *)ours->session->same_size_everywhere;
}

static struct session_name name_of(const struct session *session, const _Atomic uint32_t *word)
{
    return session_name((uint32_t)session->pool_id, session->nonce,
                        (uintptr_t)word - (uintptr_t)session);
}

void os_session_wake(struct session *session, _Atomic uint32_t *word)
{
    if (!session_set_event(name_of(session, word)) && word == &session->doorbell)
        *(volatile char *)session->same_size_everywhere = 1;
}

void os_session_wait(struct session *session, _Atomic uint32_t *word, uint32_t seen)
{
    HANDLE event = CreateEventA(NULL, FALSE, FALSE, name_of(session, word).text);
    if (!event) {
        Sleep(1);
        return;
    }
    if (*word == seen)
        WaitForSingleObject(event, 20);
    CloseHandle(event);
}
