#include "counters.h"

#include <string.h>

#include "function.h"
#include "in_line.h"
#include "log.h"
#include "loss.h"
#include "os.h"
#include "recording.h"

static struct tally *program_tallies;

struct tally *counters_for_program(struct thread *thread)
{
    if (!thread->program_tally && (thread->program_tally = os_allocate(sizeof(struct tally)))) {
        thread->program_tally->next = program_tallies;
        PUBLISH(program_tallies, thread->program_tally);
    }
    if (!thread->program_tally)
        loss_add(LOSS_MEMORY);
    return thread->program_tally;
}

static bool take_from_recorder(struct thread *thread, uint32_t first, uint32_t pages,
                               bool may_refuse)
{
    uint32_t chunk;
    char *counters =
        (char *)thread->recording->sink->take_counters(thread, pages, may_refuse, &chunk);
    if (!counters)
        return false;
    log_pause(thread);
    for (uint32_t i = 0; i < pages; i++) {
        log_note(thread, NOTE_COUNTERS, (first + i) << 16 | (chunk + i));
        thread->stream.tally.pages[first + i] = (uint64_t *)(counters + (size_t)i * COUNTER_STRIDE);
    }
    log_resume(thread);
    return true;
}

void counters_add_page(struct thread *thread, const struct plan *plan, uint32_t page)
{
    struct tally *recording = thread->tallies[FOR_RECORDING];
    struct tally *program = thread->tallies[FOR_PROGRAM];
    if (recording && !recording->pages[page])
        take_from_recorder(thread, page, 1, false);
    if (program && !program->pages[page] &&
        !(program->pages[page] = os_allocate(COUNTER_PAGE_SIZE * sizeof(uint64_t))))
        loss_add(LOSS_MEMORY);
    thread->has_counter_page[page] = true;
    /* A stub does one thing, and would never notice the recorder's toggle going off. */
    if (recording && !program && plan->toggles % 2 == 0)
        thread->fast_counters[page] = recording->pages[page];
    else if (program && thread->policy == POLICY_OFF)
        thread->fast_counters[page] = program->pages[page];
}

bool counters_place_in_line(struct thread *thread, uint32_t pages)
{
    if (thread->stream.in_line_pages >= pages)
        return true;
    if (!take_from_recorder(thread, 0, pages, true) ||
        !in_line_set_base(thread->stream.tally.pages[0]))
        return false;
    thread->stream.in_line_pages = pages;
    return true;
}

void counters_disarm(struct thread *thread)
{
    for (uint32_t page = 0; page <= (function_id_limit() - 1) >> COUNTER_PAGE_SHIFT; page++) {
        thread->fast_counters[page] = NULL;
        thread->has_counter_page[page] = false;
    }
}

void counters_sum(uint64_t *sums, uint32_t id_limit)
{
    memset(sums, 0, id_limit * sizeof *sums);
    for (const struct tally *tally = program_tallies; tally; tally = tally->next) {
        for (uint32_t first = 0; first < id_limit; first += COUNTER_PAGE_SIZE) {
            const volatile uint64_t *page = tally->pages[first >> COUNTER_PAGE_SHIFT];
            for (uint32_t i = 0; page && i < COUNTER_PAGE_SIZE && first + i < id_limit; i++)
                sums[first + i] += page[i];
        }
    }
}
