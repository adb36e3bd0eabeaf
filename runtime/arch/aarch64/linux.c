/* The longer parts of linux_inline.h. */
#include <link.h>
#include <sys/auxv.h>

#include "arch.h"
#include "os.h"

static void read_monotonic(void *ns)
{
    *(uint64_t *)ns = linux_clock_ns(CLOCK_BOOTTIME);
}

ARCH_LIGHT uint64_t linux_light_monotonic_ns(void)
{
    uint64_t ns = 0;
    arch_call_saving_state(read_monotonic, &ns);
    return ns;
}

int linux_code_guard(const struct dl_phdr_info *object)
{
    enum { CAPABILITY2_BTI = 1 << 17, PROTECT_BTI = 0x10, NOTE_HEADER_WORDS = 4 };
    for (int i = 0; i < object->dlpi_phnum && (getauxval(AT_HWCAP2) & CAPABILITY2_BTI); i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_GNU_PROPERTY)
            continue;
        /* A property is its type, its size and its data, padded to eight bytes. */
        const uint32_t *words = (const uint32_t *)(object->dlpi_addr + segment->p_vaddr);
        for (size_t at = NOTE_HEADER_WORDS; at + 3 <= segment->p_memsz / sizeof *words;
             at += 2 + ((size_t)words[at + 1] + 7) / 8 * 2)
            if (words[at] == GNU_PROPERTY_AARCH64_FEATURE_1_AND)
                return words[at + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI ? PROTECT_BTI : 0;
    }
    return 0;
}

/* libgcc's would do, but it may have been built with no landing pads. */
void linux_publish_code(uintptr_t address, size_t size)
{
    enum { NEEDS_NO_CLEANING = 1 << 28, NEEDS_NO_INVALIDATION = 1 << 29 };
    static uint64_t caches; /* reading it may trap */
    if (!caches)
        __asm__("mrs %0, ctr_el0" : "=r"(caches));
    uintptr_t end = address + size, line = (uintptr_t)4 << (caches >> 16 & 15);
    for (uintptr_t at = address & -line; at < end && !(caches & NEEDS_NO_CLEANING); at += line)
        __asm__ volatile("dc cvau, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    line = (uintptr_t)4 << (caches & 15);
    for (uintptr_t at = address & -line; at < end && !(caches & NEEDS_NO_INVALIDATION); at += line)
        __asm__ volatile("ic ivau, %0" : : "r"(at) : "memory");
}

void linux_finish_publishing(void)
{
    __asm__ volatile("dsb ish; isb" : : : "memory");
}
