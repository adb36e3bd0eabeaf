/* Samples by perf_event_open: a CPU clock on a process and all its descendants, and what they map,
 * start and rename.
 *
 * Each new thread starts a whole period afresh, so one that is shorter is never seen. A second,
 * faster clock takes over for as long as such threads come and go. */
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sample/source/mapped.h"
#include "sample/source/running.h"

enum {
    /* Primes, so as not to keep step with a program's own timers. */
    PERIOD_NS = 333337,
    FAST_PERIOD_NS = 40009,
    /* Any user may lock the least for each processor, and most may lock ALL_RINGS_BYTES besides. */
    RING_BYTES_MOST = 4 << 20,
    RING_BYTES_LEAST = 128 << 10,
    ALL_RINGS_BYTES = 64 << 20,
    SAMPLES_IN_RING = 32, /* at least */
    POLL_MS = 2,
    /* The clock is chosen anew after this many threads have ended, or this much CPU time. */
    ROUND_THREADS = 8,
    ROUND_NS = 20000000,
};

/* The kernel maps an inherited event only if it is tied to one processor. */
struct ring {
    int event, processor;
    struct perf_event_mmap_page *page;
};

/* For one thread and those that it starts, on one processor. */
struct clocks {
    int event, fast_event; /* the first is -1 if it is the ring's own */
};

struct perf {
    struct source *source;
    ARRAY(struct ring) rings;
    ARRAY(struct clocks) clocks;
    ARRAY(struct pollfd) polls;
    bool adds_running; /* processes, and has no command */
    size_t ring_bytes;
    uint64_t fast_from_ns, fast_until_ns; /* the last span in which the faster clock counted */
    uint64_t round_threads, round_ns;
};

/* The layouts that `attributes` asks for. Every record but a sample ends with the time. */
union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t pid, tid;
        uint64_t ns, period_ns, abi;
        uint64_t registers[MACHINE_REGISTERS + 1]; /* and then room for a stack */
    } sample; /* then the stack, in that room, and how much of it is filled */
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t address, size, offset;
    } mapping; /* and a path */
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
    } name; /* and the name */
    struct {
        struct perf_event_header header;
        uint32_t pid, parent_pid, tid, parent_tid;
    } task;
    char bytes[UINT16_MAX + 1];
};

static int open_event(const struct perf *perf, pid_t pid, int processor, bool is_fast)
{
    size_t stack_bytes = MIN(SOURCE_STACK_BYTES, perf->ring_bytes / SAMPLES_IN_RING);
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = is_fast ? FAST_PERIOD_NS : PERIOD_NS,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = machine.perf_mask,
        .sample_stack_user = (uint32_t)(is_fast ? stack_bytes / 4 : stack_bytes),
        .sample_id_all = 1,
        .disabled = 1,
        .enable_on_exec = !is_fast && !perf->adds_running,
        .inherit = pid != 0,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = !is_fast,
        .comm = !is_fast,
        .comm_exec = !is_fast,
        .task = !is_fast,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, pid, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

static size_t mapped_bytes(const struct perf *perf)
{
    return (size_t)sysconf(_SC_PAGESIZE) + perf->ring_bytes;
}

/* With no command, it belongs to an event on ourselves that is never enabled. */
static bool add_ring(struct perf *perf, pid_t pid, int processor)
{
    int event = open_event(perf, pid, processor, false);
    if (event < 0)
        return errno == ENODEV && processor; /* it is offline */
    struct ring *ring = ARRAY_ADD(perf->rings);
    *ARRAY_ADD(perf->polls) = (struct pollfd){event, POLLIN, 0};
    *ring =
        (struct ring){event, processor,
                      mmap(NULL, mapped_bytes(perf), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0)};
    if (ring->page == MAP_FAILED || !pid)
        return ring->page != MAP_FAILED;
    int fast_event = open_event(perf, pid, processor, true);
    *ARRAY_ADD(perf->clocks) = (struct clocks){-1, fast_event};
    return fast_event >= 0 && ioctl(fast_event, PERF_EVENT_IOC_SET_OUTPUT, event) == 0;
}

static int join_ring(const struct perf *perf, const struct ring *ring, uint32_t tid, bool is_fast)
{
    int event = open_event(perf, (pid_t)tid, ring->processor, is_fast);
    if (event >= 0 && ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->event) == 0 &&
        (!is_fast || perf->fast_until_ns == UINT64_MAX))
        ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    return event;
}

static bool watch_thread(void *self, uint32_t tid)
{
    struct perf *perf = self;
    for (size_t i = 0; i < perf->rings.count; i++) {
        const struct ring *ring = &perf->rings.items[i];
        struct clocks *clocks = ARRAY_ADD(perf->clocks);
        *clocks = (struct clocks){join_ring(perf, ring, tid, false), -1};
        if (clocks->event >= 0 && (clocks->fast_event = join_ring(perf, ring, tid, true)) >= 0)
            continue;
        if (errno == EMFILE || errno == ENFILE)
            source_note(perf->source, "Some threads were not sampled: each takes two descriptors "
                                      "for each processor. Raise `ulimit -Hn`.");
        else if (errno != ESRCH)
            source_note(perf->source, "The kernel refused to sample some threads. Run ftrace with "
                                      "sudo.");
        return i != 0;
    }
    return true;
}

static void perf_add(void *self, pid_t pid)
{
    running_report(((struct perf *)self)->source, (uint32_t)pid, watch_thread, self);
}

static void perf_close(void *self)
{
    struct perf *perf = self;
    for (size_t i = 0; i < perf->rings.count; i++) {
        const struct ring *ring = &perf->rings.items[i];
        if (ring->page != MAP_FAILED)
            munmap(ring->page, mapped_bytes(perf));
        close(ring->event);
    }
    for (size_t i = 0; i < perf->clocks.count; i++) {
        if (perf->clocks.items[i].event >= 0)
            close(perf->clocks.items[i].event);
        if (perf->clocks.items[i].fast_event >= 0)
            close(perf->clocks.items[i].fast_event);
    }
    free(perf->clocks.items);
    free(perf->rings.items);
    free(perf->polls.items);
    free(perf);
}

/* Tries smaller rings until the user may lock them. */
static void *perf_open(struct source *source, pid_t pid)
{
    int processors = (int)sysconf(_SC_NPROCESSORS_CONF);
    for (size_t bytes = RING_BYTES_MOST; bytes >= RING_BYTES_LEAST; bytes /= 2) {
        if (bytes > 4 * (size_t)RING_BYTES_LEAST && bytes * processors > ALL_RINGS_BYTES)
            continue;
        struct perf *perf = memory_new(1, sizeof *perf);
        *perf = (struct perf){source, .adds_running = !pid, .ring_bytes = bytes};
        int opened = 0;
        while (opened < processors && add_ring(perf, pid, opened))
            opened++;
        if (opened == processors)
            return perf;
        int failure = errno;
        perf_close(perf);
        errno = failure;
    }
    return NULL;
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to,
                     size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position % page->data_size, first = MIN(size, page->data_size - start);
    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, size - first);
}

static void take_sample(struct perf *perf, const struct ring *ring, uint64_t at,
                        union record *record)
{
    size_t size = record->header.size;
    copy_out(ring->page, at, record, MIN(size, sizeof record->sample));
    bool is_fast =
        record->sample.ns >= perf->fast_from_ns && record->sample.ns < perf->fast_until_ns;
    if ((record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER ||
        is_fast != (record->sample.period_ns == FAST_PERIOD_NS))
        return;
    uint64_t filled = 0;
    bool has_stack = record->sample.abi == PERF_SAMPLE_REGS_ABI_64;
    if (has_stack && record->sample.registers[machine.register_count])
        copy_out(ring->page, at + size - sizeof filled, &filled, sizeof filled);
    struct thread_state *state = memory_resize(NULL, 1, sizeof *state + filled);
    *state = (struct thread_state){.registers.pc = record->sample.address, .size = filled};
    for (size_t i = 0; has_stack && i < machine.register_count; i++)
        state->registers.values[machine.perf_order[i]] = record->sample.registers[i];
    size_t stack = offsetof(union record, sample.registers[machine.register_count + 1]);
    copy_out(ring->page, at + stack, state->stack, filled);
    perf->round_ns += record->sample.period_ns;
    source_post(perf->source,
                &(struct report){REPORT_SAMPLED, record->sample.pid, record->sample.tid,
                                 .weight_ns = (uint32_t)record->sample.period_ns,
                                 .ns = record->sample.ns, .state = state});
}

static void note_loss(const struct perf *perf)
{
    source_note(perf->source,
                "The kernel dropped samples, so sampled times are too low. Leave the recorder a "
                "core, raise `ulimit -l`, and see that kernel.perf_event_max_sample_rate is above "
                "25000.");
}

static void take_other(struct perf *perf, const union record *record)
{
    struct report report = {.pid = record->name.pid, .tid = record->name.tid};
    memcpy(&report.ns, record->bytes + record->header.size - sizeof report.ns, sizeof report.ns);
    switch (record->header.type) {
    case PERF_RECORD_MMAP:
        report.what = REPORT_MAPPED;
        report.address = record->mapping.address;
        report.size = record->mapping.size;
        report.offset = record->mapping.offset;
        report.text = memory_format("%s", record->bytes + sizeof record->mapping);
        if (perf->adds_running)
            report.file = mapped_source(report.tid, report.text, report.address);
        break;
    case PERF_RECORD_COMM:
        report.what =
            record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? REPORT_EXECED : REPORT_RENAMED;
        report.text = memory_format("%s", record->bytes + sizeof record->name);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        report.what = record->header.type == PERF_RECORD_FORK ? REPORT_FORKED : REPORT_EXITED;
        report.tid = record->task.tid;
        report.parent_pid = record->task.parent_pid;
        report.parent_tid = record->task.parent_tid;
        perf->round_threads += report.what == REPORT_EXITED && report.tid != report.pid;
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_THROTTLE:
        note_loss(perf);
        return;
    default:
        return;
    }
    source_post(perf->source, &report);
}

static void read_ring(struct perf *perf, const struct ring *ring)
{
    union record record;
    struct perf_event_mmap_page *page = ring->page;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    /* The kernel tells of a loss only with the next record, and there may be none. */
    if (head - page->data_tail > perf->ring_bytes - perf->ring_bytes / SAMPLES_IN_RING)
        note_loss(perf);
    for (uint64_t at = page->data_tail; at < head; at += record.header.size) {
        copy_out(page, at, &record, sizeof record.header);
        if (record.header.type == PERF_RECORD_SAMPLE) {
            take_sample(perf, ring, at, &record);
        } else {
            copy_out(page, at, &record, record.header.size);
            take_other(perf, &record);
        }
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

/* A thread that ends leaves half a period unseen, on average. That may be a tenth of the whole. */
static void choose_clock(struct perf *perf)
{
    if (perf->round_threads < ROUND_THREADS && perf->round_ns < ROUND_NS)
        return;
    bool is_fast = perf->fast_until_ns == UINT64_MAX;
    bool wants_fast = perf->round_threads * PERIOD_NS * 5 > perf->round_ns;
    if (is_fast && perf->round_threads * FAST_PERIOD_NS > 2 * perf->round_ns)
        source_note(perf->source, "Some threads ran for less than 40 µs, and were not sampled.");
    perf->round_threads = perf->round_ns = 0;
    if (wants_fast == is_fast)
        return;
    perf->fast_until_ns = wants_fast ? UINT64_MAX : source_now_ns();
    for (size_t i = 0; i < perf->clocks.count; i++)
        ioctl(perf->clocks.items[i].fast_event,
              wants_fast ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    if (wants_fast)
        perf->fast_from_ns = source_now_ns();
}

static void perf_collect(void *self)
{
    struct perf *perf = self;
    poll(perf->polls.items, perf->polls.count, POLL_MS);
    for (size_t i = 0; i < perf->rings.count; i++) {
        if (perf->polls.items[i].revents & POLLHUP) /* and would be at once, ever after */
            perf->polls.items[i].fd = -1;
        read_ring(perf, &perf->rings.items[i]);
    }
    choose_clock(perf);
}

const struct source_kind source_perf = {perf_open, perf_collect, perf_close, perf_add};
