#include "stack_copy.h"

#include "linux_registers.h"
#include "log.h"
#include "os.h"
#include "recording.h"

enum { LOWEST_ADDRESS = 1 << 16 };

static uint64_t if_address(uint64_t word)
{
    return word >= LOWEST_ADDRESS && word >> LINUX_ADDRESS_BITS == 0 ? word : 0;
}

/* Where a fiber's stack ends is not known, so nothing is said of one. */
static __attribute__((noinline)) void log_stack(struct thread *thread)
{
    struct blob_stack head = {0};
    linux_save_registers(&head);
    uintptr_t bottom = head.registers[LINUX_DWARF_STACK];
    struct stack_range own;
    if (!os_own_stack(&own) || bottom - own.start >= own.size)
        return;
    size_t size = (own.start + own.size - bottom) / 8 * 8;
    size = size < BLOB_STACK_BYTES ? size : BLOB_STACK_BYTES;
    uint64_t *copy = os_allocate(size);
    if (!copy)
        return;
    for (size_t i = 0; i < size / 8; i++)
        copy[i] = if_address(linux_strip_signature(((const uint64_t *)bottom)[i]));
    for (size_t i = 0; i < sizeof head.registers / 8; i++)
        head.registers[i] = if_address(linux_strip_signature(head.registers[i]));
    log_blob(thread, BLOB_STACK, (struct blob_part[]){{&head, sizeof head}, {copy, size}}, 2);
    os_free(copy, size);
}

void stack_copy_log(struct thread *thread, uint64_t since)
{
    if (!since) {
        log_pause(thread);
        log_stack(thread);
        return;
    }
    uint64_t last = thread->stream.pause_tick;
    log_note(thread, NOTE_TIME, since > last ? since : last);
    log_stack(thread);
    log_pause(thread);
    uint64_t cpu_ns = os_thread_cpu_ns();
    log_blob(thread, BLOB_CPU_TIME, &(struct blob_part){&cpu_ns, sizeof cpu_ns}, 1);
}
