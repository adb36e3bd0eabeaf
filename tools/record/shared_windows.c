#include "record/shared.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "record/census.h"
#include "runtime/session_windows.h"

#include <mmsystem.h>

/* The whole section counts against the system's commit limit, though only what is used takes
 * memory. So the pool is 512 MiB at most. */
enum { MOST_CHUNKS = SESSION_CHUNKS / 4 };

/* A recorder has one session. */
static const struct shared *only;
static HANDLE section, doorbell;

static struct session_name name_of(const _Atomic uint32_t *word)
{
    return session_name(GetCurrentProcessId(), only->nonce,
                        (uintptr_t)word - (uintptr_t)only->session);
}

bool shared_map(struct shared *shared, struct error *error)
{
    only = shared;
    struct session_name name = session_name(GetCurrentProcessId(), shared->nonce, 0);
    for (uint32_t chunks = MOST_CHUNKS; !section && chunks > SESSION_SPARE_CHUNKS; chunks /= 2) {
        shared->pool_chunks = chunks;
        section =
            CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0,
                               (DWORD)(SECTION_POOL + (size_t)chunks * CHUNK_BYTES), name.text);
    }
    bool is_ours = section && GetLastError() != ERROR_ALREADY_EXISTS;
    char *view = is_ours ? MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (view) {
        shared->session = (struct session *)(view + SECTION_SESSION);
        shared->pool = view + SECTION_POOL;
        doorbell = CreateEventA(NULL, FALSE, FALSE, name_of(&shared->session->doorbell).text);
    }
    if (!doorbell)
        return fail(error,
                    "cannot create shared memory: Windows error %lu. Enlarge the paging file, or "
                    "run the program with FTRACE_OUTPUT set.",
                    GetLastError());
    shared->session->pool_id = (int32_t)GetCurrentProcessId();
    snprintf(shared->setting, sizeof shared->setting, "%lu %" PRIx64, GetCurrentProcessId(),
             shared->nonce);
    timeBeginPeriod(1); /* or the shortest sleep is 16 ms */
    return true;
}

bool shared_is_in_use(const struct shared *shared)
{
    uint32_t used = shared->session->slots_used;
    for (uint32_t i = 0; i < MIN(used, SESSION_THREADS); i++) {
        struct watched thread = {.owner = shared->session->slots[i].owner};
        if (thread.owner && !census_is_gone(NULL, shared, &thread))
            return true;
    }
    return false;
}

void shared_destroy(struct shared *shared)
{
    if (doorbell) {
        timeEndPeriod(1);
        CloseHandle(doorbell);
    }
    if (shared->pool)
        UnmapViewOfFile(shared->pool - SECTION_POOL);
    if (section)
        CloseHandle(section);
    section = doorbell = NULL;
}

void shared_clear_chunk(void *chunk)
{
    memset(chunk, 0, CHUNK_BYTES);
}

void shared_sleep(struct shared *shared, uint32_t rung, long ns)
{
    if (shared->session->doorbell == rung)
        WaitForSingleObject(doorbell, (DWORD)(ns + 999999) / 1000000);
}

void shared_wake(_Atomic uint32_t *word)
{
    session_set_event(name_of(word));
}
