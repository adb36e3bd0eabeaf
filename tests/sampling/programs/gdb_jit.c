/* A JIT that speaks GDB's interface, well or badly as the argument says. */
#include <assert.h>
#include <elf.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plain.h"

#if defined(__x86_64__)
static const uint8_t loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}; /* dec %rdi; jnz; ret */
#else
static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0}; /* subs x0, 1; b.ne; ret */
#endif

enum { STEP = 16, PLACES = 2000 };

struct entry {
    struct entry *next, *previous;
    const void *object;
    uint64_t size;
};

struct {
    uint32_t version, action;
    struct entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

__attribute__((noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

enum { TEXT = 1, SYMBOLS, NAMES, SECTIONS };

struct object {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTIONS];
    Elf64_Sym symbols[2];
    char names[32];
};

static char *code;
static struct object objects[PLACES];
static struct entry entries[PLACES];

static void run(int place, int milliseconds)
{
    for (double end = plain_cpu_ms() + milliseconds; plain_cpu_ms() < end;)
        ((void (*)(long))(code + (ptrdiff_t)place * STEP))(500000);
}

static struct entry *describe(int place, const char *name, int type)
{
    uint64_t address = (uintptr_t)code + (uint64_t)place * STEP;
    struct object *object = &objects[place];
    *object = (struct object){
        .header = {{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   type,
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(struct object, sections),
                   .e_ehsize = sizeof object->header,
                   .e_shentsize = sizeof *object->sections,
                   .e_shnum = SECTIONS},
        .sections = {[TEXT] = {0, SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, address, .sh_size = STEP},
                     [SYMBOLS] = {0, SHT_SYMTAB, .sh_offset = offsetof(struct object, symbols),
                                  sizeof object->symbols, NAMES, 1, 8, sizeof *object->symbols},
                     [NAMES] = {0, SHT_STRTAB, .sh_offset = offsetof(struct object, names),
                                sizeof object->names}},
        .symbols = {[1] = {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT,
                           type == ET_REL ? 0 : address, sizeof loop}},
    };
    snprintf(object->names + 1, sizeof object->names - 1, "%s", name);
    entries[place] = (struct entry){.object = object, .size = sizeof *object};
    return &entries[place];
}

static void announce(struct entry *entry, uint32_t action)
{
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_descriptor.action = action;
    __jit_debug_register_code();
}

/* At the head, if `after` is NULL. */
static void add(struct entry *entry, struct entry *after)
{
    struct entry **link = after ? &after->next : &__jit_debug_descriptor.first;
    entry->previous = after;
    entry->next = *link;
    if (entry->next)
        entry->next->previous = entry;
    *link = entry;
    announce(entry, 1);
}

static void drop(struct entry *entry)
{
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(entry, 2);
}

/* The second has the code, the entry and the object of the first at the same addresses. */
static void reuse(void)
{
    add(describe(0, "first", ET_REL), NULL);
    run(0, 300);
    drop(&entries[0]);
    add(describe(0, "second", ET_REL), NULL);
    run(0, 300);
    drop(&entries[0]);
    run(0, 300);
}

/* Its entry stays on the list. */
static void freed(void)
{
    struct entry *entry = describe(0, "freed", ET_REL);
    void *copy =
        mmap(NULL, entry->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    entry->object = memcpy(copy, entry->object, entry->size);
    add(entry, NULL);
    run(0, 600);
    munmap(copy, entry->size);
    usleep(200000);
}

static void many(void)
{
    for (int i = 0; i < PLACES; i++)
        add(describe(i, i ? "other" : "oldest", ET_REL), NULL);
    run(0, 600);
}

static void at_the_tail_in_a_child(void)
{
    add(describe(0, "parents", ET_EXEC), NULL);
    if (fork() == 0) {
        run(0, 200);
        add(describe(1, "_ZN5child4tailEi", ET_EXEC), &entries[0]);
        run(1, 200);
        _exit(0);
    }
    wait(NULL);
}

/* Sound code comes after each kind of nonsense, in a list that is a circle. */
static void nonsense(void)
{
    enum { KINDS = 8, SCRAMBLED = 500, SOUND = KINDS + SCRAMBLED };
    for (int i = SOUND; i >= 0; i--)
        describe(i, i == SOUND ? "sound" : "unsound", ET_REL);
    entries[0].object = (void *)8;
    entries[1].size = UINT64_MAX;
    entries[2].size = 0;
    objects[3].header.e_ident[1] = 'e';
    objects[4].sections[SYMBOLS].sh_size = UINT64_MAX;
    objects[5].sections[SYMBOLS].sh_link = 99;
    objects[6].symbols[1].st_name = UINT32_MAX;
    objects[7].symbols[1].st_size = UINT64_MAX;
    unsigned seed = 1;
    for (int i = KINDS; i < SOUND; i++)
        for (int changes = 0; changes < 4; changes++)
            ((uint8_t *)&objects[i])[rand_r(&seed) % sizeof *objects] = (uint8_t)rand_r(&seed);
    for (int i = SOUND; i >= 0; i--)
        add(&entries[i], NULL);
    entries[SOUND].next = &entries[0];
    run(SOUND, 300);
    run(0, 100);
}

int main(int count, char **arguments)
{
    assert(count > 1);
    size_t size = (size_t)PLACES * STEP;
    code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < size; at += STEP)
        memcpy(code + at, loop, sizeof loop);
    mprotect(code, size, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(code, code + size);
    if (strcmp(arguments[1], "reuse") == 0)
        reuse();
    else if (strcmp(arguments[1], "freed") == 0)
        freed();
    else if (strcmp(arguments[1], "many") == 0)
        many();
    else if (strcmp(arguments[1], "tail") == 0)
        at_the_tail_in_a_child();
    else
        nonsense();
    return 0;
}
