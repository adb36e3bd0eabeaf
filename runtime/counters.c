#include "counters.h"

#include <string.h>

#include "catalog.h"
#include "log.h"
#include "os.h"
#include "runtime.h"

static struct counter_set *sets;

static uint64_t *program_page(struct thread *thread, uint32_t page)
{
    if (!thread->counter_set && (thread->counter_set = os_allocate(sizeof *sets))) {
        thread->counter_set->next = sets;
        sets = thread->counter_set;
    }
    struct counter_set *set = thread->counter_set;
    if (set && !set->pages[page])
        set->pages[page] = os_allocate(COUNTER_PAGE_SIZE * sizeof(uint64_t));
    if (!set || !set->pages[page])
        runtime_lose(LOSS_MEMORY);
    return set ? set->pages[page] : NULL;
}

static uint64_t *recorder_page(struct thread *thread, uint32_t page)
{
    uint32_t chunk;
    if (!thread->recorder_counters[page] &&
        (thread->recorder_counters[page] = runtime.sink->take_counters(thread, &chunk))) {
        log_pause(thread);
        log_note(thread, NOTE_COUNTERS, page << 16 | chunk);
        log_resume(thread);
    }
    return thread->recorder_counters[page];
}

void counters_add_page(struct thread *thread, uint32_t page)
{
    process_lock();
    runtime_refresh_locked(thread);
    uint64_t *for_program = thread->counts_for_program ? program_page(thread, page) : NULL;
    uint64_t *for_recorder = thread->counts_for_recorder ? recorder_page(thread, page) : NULL;
    thread->has_counter_page[page] = true;
    /* A stub does one thing, and would never notice the recorder's toggle going off. */
    if (thread->logs + thread->counts_for_program + thread->counts_for_recorder == 1 &&
        runtime.toggles % 2 == 0)
        thread->fast_counters[page] = for_program ? for_program : for_recorder;
    process_unlock();
}

void counters_disarm(struct thread *thread)
{
    for (uint32_t page = 0; page <= (catalog_id_limit() - 1) >> COUNTER_PAGE_SHIFT; page++) {
        thread->fast_counters[page] = NULL;
        thread->has_counter_page[page] = false;
    }
}

void counters_sum(uint64_t *sums, uint32_t id_limit)
{
    memset(sums, 0, id_limit * sizeof *sums);
    for (const struct counter_set *set = sets; set; set = set->next) {
        for (uint32_t first = 0; first < id_limit; first += COUNTER_PAGE_SIZE) {
            const volatile uint64_t *page = set->pages[first >> COUNTER_PAGE_SHIFT];
            for (uint32_t i = 0; page && i < COUNTER_PAGE_SIZE && first + i < id_limit; i++)
                sums[first + i] += page[i];
        }
    }
}
