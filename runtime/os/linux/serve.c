/* Answers a recorder that comes while the process is running (attach_layout.h). The thread that it
 * has borrowed may have been anywhere but in the loader or in here, as for a signal handler. */
#include <sys/auxv.h>
#include <sys/mman.h>

#include "attach_layout.h"
#include "control.h"
#include "elf_modules.h"
#include "heirs.h"
#include "late.h"
#include "libcalls.h"
#include "memory_place.h"
#include "module.h"
#include "recorder_sink.h"
#include "runtime.h"
#include "sites.h"
#include "stack_copy.h"

/* The latest such recording, whose address space serves the next. */
static struct {
    struct session_recording *ours;
    struct session *session;
    char *pool;
    size_t pool_bytes;
    uint64_t nonce, start_tick;
    uint32_t pid;
} latest;

struct errand {
    enum attach_request request;
    uint64_t nonce;
    int descriptor;
    enum attach_flag flags;
    enum attach_reply reply;
};

static void log_open_frames(struct thread *thread)
{
    bool was_there = this_process->pid == latest.pid && !thread->recording->starts_paused;
    stack_copy_log(thread, was_there ? latest.start_tick : 0);
}

/* Whether another thread is in heavy code, where it may use the recording with no lock. */
static bool is_in_use(const struct thread *self, const struct recording *recording)
{
    for (const struct thread *thread = this_process->threads; thread; thread = thread->next)
        if (thread != self && thread->recording == recording && thread->is_busy)
            return true;
    return false;
}

static enum attach_reply offer(struct thread *thread)
{
    struct recording *recording = plan_in_force->recording;
    if (recording && !recording->sink->is_closed(recording))
        return ATTACH_TAKEN;
    control_attach(thread, NULL);
    return latest.ours && is_in_use(thread, &latest.ours->recording) ? ATTACH_BUSY : ATTACH_DONE;
}

/* Much is cached by a recording's address, so each has a new one, though only the latest takes
 * memory. A thread that has had no event since an earlier one only reads zeros there. */
static struct session_recording *new_recording(bool may_reuse)
{
    enum { ROOM = 1 << 20, COUNT = ROOM / sizeof(struct session_recording) };
    static struct session_recording *all;
    static size_t taken;
    if (!all && !(all = memory_place(NULL, ROOM, -1, 0)))
        return NULL;
    if (may_reuse)
        LINUX_CALL(madvise, all, ROOM, MADV_DONTNEED);
    return &all[taken++ % COUNT];
}

/* The session follows a private page, for its wake table. */
static bool find_room(bool may_reuse)
{
    size_t page = getauxval(AT_PAGESZ);
    if (latest.session && may_reuse)
        return true;
    char *room = memory_place(NULL, page + sizeof(struct session), -1, 0);
    latest.session = room ? (struct session *)(room + page) : NULL;
    latest.pool_bytes = 0;
    return room != NULL;
}

static bool map_pool(struct session_recording *ours, int descriptor)
{
    uint32_t chunks = ours->session->pool_chunks;
    ours->pool_chunks = chunks < SESSION_CHUNKS ? chunks : SESSION_CHUNKS;
    size_t size = (size_t)ours->pool_chunks * CHUNK_BYTES;
    bool fits = size <= latest.pool_bytes;
    ours->pool = memory_place(fits ? latest.pool : NULL, size, descriptor, ATTACH_POOL_OFFSET);
    if (ours->pool && !fits) {
        latest.pool = ours->pool;
        latest.pool_bytes = size;
    }
    return ours->pool != NULL;
}

static enum attach_reply join(struct thread *thread, const struct errand *errand)
{
    if (plan_in_force->recording)
        return ATTACH_TAKEN;
    bool may_reuse = errand->flags & ATTACH_THREADS_MOVED_ON;
    struct session_recording *ours = latest.ours = new_recording(may_reuse);
    if (!ours || !find_room(may_reuse))
        return ATTACH_NO_ROOM;
    *ours = (struct session_recording){.session = latest.session};
    if (!memory_place(ours->session, sizeof *ours->session, errand->descriptor, 0))
        return ATTACH_NO_ROOM;
    bool is_accepted = recorder_sink_accepts(ours->session, errand->nonce);
    if (!is_accepted || !map_pool(ours, errand->descriptor)) {
        os_blank(ours->session, sizeof *ours->session);
        return is_accepted ? ATTACH_NO_ROOM : ATTACH_TOO_NEW;
    }
    latest.nonce = errand->nonce;
    struct recording *recording = recorder_sink_open(ours);
    recording->is_held = true;
    recording->log_open_frames = log_open_frames;
    control_attach(thread, recording);
    return ATTACH_DONE;
}

static enum attach_reply start(struct thread *thread, struct recording *recording)
{
    latest.pid = this_process->pid;
    latest.start_tick = recording_clock(recording);
    recording->is_held = false;
    control_apply(thread);
    return heirs_begin(latest.ours) ? ATTACH_DONE_AT_ITS_START : ATTACH_DONE;
}

/* A thread that saw half of the session turn to zeros could spoil the other half for the recorder.
 */
static enum attach_reply leave(struct thread *thread, struct recording *recording, bool waits)
{
    enum { TRIES = 16 };
    recording->is_held = true;
    control_apply(thread);
    for (unsigned tries = 0; waits && is_in_use(thread, recording); tries++) {
        if (tries == TRIES)
            return ATTACH_BUSY;
        process_unlock();
        os_pause(tries);
        process_lock();
    }
    control_attach(thread, NULL);
    for (struct module *module = modules; module; module = module->next)
        if (module_is_traced(module))
            sites_unlink(module);
    return ATTACH_DONE;
}

static enum attach_reply answer(struct thread *thread, const struct errand *errand)
{
    struct recording *recording = plan_in_force->recording;
    if (errand->request == ATTACH_OFFER)
        return offer(thread);
    if (errand->request == ATTACH_JOIN)
        return join(thread, errand);
    if (!recording || recording != &latest.ours->recording || errand->nonce != latest.nonce)
        return ATTACH_TAKEN;
    return errand->request == ATTACH_START
               ? start(thread, recording)
               : leave(thread, recording, !(errand->flags & ATTACH_WITHOUT_WAITING));
}

static void serve(struct thread *thread, void *argument)
{
    struct errand *errand = argument;
    process_lock();
    errand->reply = answer(thread, errand);
    process_unlock();
    if (errand->reply == ATTACH_DONE && errand->request == ATTACH_JOIN) {
        late_bind_stand_ins(true);
        libcalls_link(thread);
    }
    if (errand->reply == ATTACH_DONE && errand->request == ATTACH_LEAVE)
        late_bind_stand_ins(false);
}

OS_EXPORT long __ftrace_serve(int request, uint64_t nonce, int descriptor, int flags);

long __ftrace_serve(int request, uint64_t nonce, int descriptor, int flags)
{
    struct errand errand = {request, nonce, descriptor, flags, ATTACH_BUSY};
    runtime_init();
    /* The constructor leaves the modules of a program that has a sanitizer to themselves. */
    if (request == ATTACH_OFFER && os_self() != &thread_busy)
        elf_register_modules();
    thread_run(serve, &errand);
    return errand.reply;
}
