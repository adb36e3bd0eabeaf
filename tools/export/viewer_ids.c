#include "export/viewer_ids.h"

#include "base/map.h"

static uint32_t claim_id(struct map *taken, uint32_t id, uint32_t *spare)
{
    while (!id || map_get(taken, id))
        id = (*spare)++;
    map_put(taken, id, 1);
    return id;
}

struct viewer_ids viewer_ids_assign(const struct trace *trace)
{
    struct viewer_ids ids = {memory_new(trace->processes.count, sizeof(uint32_t)),
                             memory_new(trace->threads.count, sizeof(uint32_t))};
    struct map taken = {0}, has_main_thread = {0};
    uint32_t spare = 100000000;
    for (size_t i = 0; i < trace->processes.count; i++)
        ids.pids[i] = claim_id(&taken, trace->processes.items[i].pid, &spare);
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        bool is_main = thread->tid == trace->processes.items[thread->process].pid &&
                       !map_get(&has_main_thread, thread->process);
        if (is_main)
            map_put(&has_main_thread, thread->process, 1);
        ids.tids[i] = is_main ? ids.pids[thread->process] : claim_id(&taken, thread->tid, &spare);
    }
    map_free(&taken);
    map_free(&has_main_thread);
    return ids;
}
