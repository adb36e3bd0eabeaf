#include "sample/perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

/* Two seconds of samples, and half of what any user may lock for each processor. */
enum { RING_BYTES = 256 << 10 };

/* The kernel maps an inherited event only if it is tied to one processor. */
struct ring {
    int event;
    struct perf_event_mmap_page *page;
};

struct perf {
    ARRAY(struct ring) rings;
    size_t mapped_bytes;
};

/* The layouts that `attributes` asks for. Every record but a sample ends with the time. */
union record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t address;
        uint32_t pid, tid;
        uint64_t ns;
    } sample;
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

static const struct perf_event_attr attributes = {
    .size = sizeof attributes,
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .sample_period = PERF_PERIOD_NS,
    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
    .sample_id_all = 1,
    .disabled = 1,
    .enable_on_exec = 1,
    .inherit = 1,
    .exclude_kernel = 1,
    .exclude_hv = 1,
    .mmap = 1,
    .comm = 1,
    .comm_exec = 1,
    .task = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
};

static bool explain_refusal(int failure, struct error *error)
{
    if (failure != EACCES && failure != EPERM && failure != ENOSYS)
        return fail(error, "cannot sample: perf_event_open: %s. Record without --sample.",
                    strerror(failure));
    char level[16] = "unknown";
    FILE *setting = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (setting) {
        if (fgets(level, sizeof level, setting))
            level[strcspn(level, "\n")] = 0;
        fclose(setting);
    }
    return fail(error,
                "the kernel forbids sampling (%s). kernel.perf_event_paranoid is %s, and must be 2 "
                "or less:\n  sudo sysctl kernel.perf_event_paranoid=2\nA container must also allow "
                "perf_event_open, as `docker run --cap-add PERFMON` does.",
                strerror(failure), level);
}

static bool add_ring(struct perf *perf, pid_t pid, int processor, struct error *error)
{
    struct perf_event_attr copy = attributes;
    int event = (int)syscall(SYS_perf_event_open, &copy, pid, processor, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return (errno == ENODEV && processor) || explain_refusal(errno, error); /* or offline */
    void *page = mmap(NULL, perf->mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (page == MAP_FAILED) {
        fail(error,
             "cannot lock memory for samples: %s. Raise kernel.perf_event_mlock_kb or "
             "`ulimit -l`, or let other profilers end.",
             strerror(errno));
        close(event);
        return false;
    }
    *ARRAY_ADD(perf->rings) = (struct ring){event, page};
    return true;
}

struct perf *perf_open(pid_t pid, struct error *error)
{
    struct perf *perf = memory_new(1, sizeof *perf);
    perf->mapped_bytes = (size_t)sysconf(_SC_PAGESIZE) + RING_BYTES;
    for (int processor = 0, count = sysconf(_SC_NPROCESSORS_CONF); processor < count; processor++) {
        if (!add_ring(perf, pid, processor, error)) {
            perf_close(perf);
            return NULL;
        }
    }
    return perf;
}

void perf_close(struct perf *perf)
{
    for (size_t i = 0; i < perf->rings.count; i++) {
        munmap(perf->rings.items[i].page, perf->mapped_bytes);
        close(perf->rings.items[i].event);
    }
    free(perf->rings.items);
    free(perf);
}

static bool decode(const union record *record, struct perf_report *report)
{
    *report = (struct perf_report){.pid = record->name.pid, .tid = record->name.tid};
    memcpy(&report->ns, record->bytes + record->header.size - sizeof report->ns, sizeof report->ns);
    switch (record->header.type) {
    case PERF_RECORD_SAMPLE:
        report->what = PERF_SAMPLED;
        report->pid = record->sample.pid;
        report->tid = record->sample.tid;
        report->address = record->sample.address;
        return (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    case PERF_RECORD_MMAP:
        report->what = PERF_MAPPED;
        report->address = record->mapping.address;
        report->size = record->mapping.size;
        report->offset = record->mapping.offset;
        report->text = record->bytes + sizeof record->mapping;
        return true;
    case PERF_RECORD_COMM:
        report->what =
            record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? PERF_EXECED : PERF_RENAMED;
        report->text = record->bytes + sizeof record->name;
        return true;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        report->what = record->header.type == PERF_RECORD_FORK ? PERF_FORKED : PERF_EXITED;
        report->tid = record->task.tid;
        report->parent_pid = record->task.parent_pid;
        report->parent_tid = record->task.parent_tid;
        return true;
    default:
        return false;
    }
}

static void copy_out(const struct perf_event_mmap_page *page, uint64_t position, void *to,
                     size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    size_t start = position % RING_BYTES, first = MIN(size, RING_BYTES - start);
    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, size - first);
}

uint64_t perf_read(struct perf *perf, void (*take)(void *context, const struct perf_report *report),
                   void *context)
{
    uint64_t losses = 0;
    union record record;
    for (size_t i = 0; i < perf->rings.count; i++) {
        struct perf_event_mmap_page *page = perf->rings.items[i].page;
        uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        for (uint64_t at = page->data_tail; at < head; at += record.header.size) {
            copy_out(page, at, &record, sizeof record.header);
            copy_out(page, at, &record, record.header.size);
            struct perf_report report;
            if (decode(&record, &report))
                take(context, &report);
            losses += record.header.type == PERF_RECORD_LOST ||
                      record.header.type == PERF_RECORD_THROTTLE;
        }
        /* The kernel tells of a loss only with the next record, and there may be none. */
        losses += head - page->data_tail > RING_BYTES - 2 * sizeof record.sample;
        __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    }
    return losses;
}
