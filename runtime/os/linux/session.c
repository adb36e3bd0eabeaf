/* The sink that is a recorder, as the traced process sees it. */
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "arch.h"
#include "os.h"
#include "session.h"

struct session *session;
char *pool;
uint32_t pool_chunks;
bool recorder_sees_ids;

static struct sink sink;
static bool has_given_up;

bool session_is_closed(void)
{
    /* A robust mutex begins with its futex: the owner's id, until the owner dies. */
    uint32_t futex = *(volatile uint32_t *)&session->recorder_alive;
    if (!pool || session->is_closed || !(futex & FUTEX_TID_MASK) || (futex & FUTEX_OWNER_DIED) ||
        session->magic != SESSION_MAGIC || session->end_magic != SESSION_MAGIC)
        has_given_up = true;
    if (has_given_up && !session->is_closed)
        session->losses |= LOSS_MEMORY;
    return has_given_up;
}

static void lose(uint32_t losses)
{
    session->losses |= losses;
}

void session_ring_doorbell(void)
{
    session->doorbell++;
    LINUX_CALL(futex, &session->doorbell, FUTEX_WAKE, 1);
}

void session_await_change(_Atomic uint32_t *word, uint32_t seen)
{
    struct timespec time = {0, 20000000};
    session_ring_doorbell();
    LINUX_CALL(futex, word, FUTEX_WAIT, seen, &time);
}

static uint32_t new_process(void)
{
    struct stat status = {0};
    recorder_sees_ids = LINUX_CALL(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) == 0 &&
                        status.st_ino == session->pid_namespace;
    return ++session->processes;
}

static void thread_exits(struct thread *thread)
{
    pool_slot(thread)->is_exiting = 1;
}

static void await_switches(void)
{
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned tries = 0; session->is_switching && !session_is_closed(); tries++)
        os_pause(tries);
}

static void expect_reply(struct thread *thread)
{
    pool_slot(thread)->reply = REPLY_PENDING;
}

static bool await_reply(struct thread *thread)
{
    struct slot *slot = pool_slot(thread);
    while (slot->reply == REPLY_PENDING && !session_is_closed())
        session_await_change(&slot->reply, REPLY_PENDING);
    return slot->reply == REPLY_DONE;
}

static bool excludes(const char *name, const char *short_name)
{
    bool has_includes = false, is_included = false;
    const char *filter = session->filters, *end = filter + sizeof session->filters;
    for (size_t length; (length = strnlen(filter, (size_t)(end - filter))) && filter + length < end;
         filter += length + 1) {
        bool is_match = session_filter_matches(filter + 1, name, short_name);
        if (*filter == '-' && is_match)
            return true;
        has_includes |= *filter == '+';
        is_included |= is_match;
    }
    return has_includes && !is_included;
}

static void *attach(long id, size_t size)
{
    void *memory = linux_mapped(LINUX_CALL(shmat, id, 0, 0));
    if (memory)
        LINUX_CALL(madvise, memory, size, MADV_DONTDUMP);
    return memory;
}

const struct sink *os_join_recorder(void)
{
    /* The id, and a nonce, since a process may outlive its recorder and the id be reused. */
    const char *setting = os_setting(SESSION_VARIABLE);
    char *nonce;
    session = setting ? attach(strtol(setting, &nonce, 10), sizeof *session) : NULL;
    if (!session)
        return NULL;
    if (session->magic != SESSION_MAGIC || session->nonce != strtoull(nonce, NULL, 16)) {
        LINUX_CALL(shmdt, session);
        return NULL;
    }
    if (session->clock != EVENT_CLOCK_MONOTONIC &&
        memcmp(session->arch, ARCH_NAME, sizeof ARCH_NAME) != 0) {
        lose(LOSS_FOREIGN_CLOCK);
        LINUX_CALL(shmdt, session);
        return NULL;
    }
    pool_chunks = session->pool_chunks < SESSION_CHUNKS ? session->pool_chunks : SESSION_CHUNKS;
    pool = attach(session->pool_id, (size_t)pool_chunks * CHUNK_BYTES);
    sink = (struct sink){
        .clock = session->clock <= EVENT_CLOCK_SAMPLED ? session->clock : EVENT_CLOCK_CYCLES,
        .counts_only = session->counts_only,
        .starts_paused = session->starts_paused,
        .wants_code = session->wants_code,
        .new_process = new_process,
        .open_stream = pool_open_stream,
        .take_chunk = pool_take_chunk,
        .publish_chunk = pool_publish_chunk,
        .is_closed = session_is_closed,
        .lose = lose,
        .sampled_clock = &session->sampled_clock,
        .toggles = &session->toggles,
        .excludes = *session->filters ? excludes : NULL,
        .take_counters = pool_take_counters,
        .take_tape = session->reads_tapes ? pool_take_tape : NULL,
        .thread_exits = thread_exits,
        .await_switches = await_switches,
        .expect_reply = expect_reply,
        .await_reply = await_reply,
    };
    return &sink;
}
