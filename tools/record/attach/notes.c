/* Finds the plugin's note in a process's own memory, which needs none of its files. */
#include <elf.h>
#include <string.h>

#include "record/attach/program.h"
#include "record/attach/remote.h"
#include "runtime/hook_abi.h"
#include "sample/source/mapped.h"

enum { SEGMENT_LIMIT = 64, NOTE_BYTES_LIMIT = 4096 };

static bool holds_note(uint32_t tid, uint64_t address, uint64_t size)
{
    uint32_t words[NOTE_BYTES_LIMIT / 4];
    size_t count = remote_read_some(tid, address, words, MIN(size, sizeof words)) / 4;
    for (size_t i = 0; i + 5 <= count; i++)
        if (words[i] == sizeof FTRACE_NOTE_NAME && words[i + 2] == FTRACE_NOTE_TYPE &&
            memcmp(&words[i + 3], FTRACE_NOTE_NAME, sizeof FTRACE_NOTE_NAME) == 0)
            return true;
    return false;
}

static bool is_instrumented(uint32_t tid, uint64_t start)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[SEGMENT_LIMIT];
    if (!remote_read(tid, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phnum > SEGMENT_LIMIT ||
        !remote_read(tid, start + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return false;
    uint64_t bias = 0;
    for (size_t i = header.e_phnum; i--;)
        if (segments[i].p_type == PT_LOAD)
            bias = start - (segments[i].p_vaddr - segments[i].p_offset);
    for (size_t i = 0; i < header.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE &&
            holds_note(tid, bias + segments[i].p_vaddr, segments[i].p_memsz))
            return true;
    return false;
}

/* A file that is only being read, as by a linker, has no part that is executable. */
bool program_has_sites(uint32_t tid)
{
    struct mappings mappings = mapped_list(tid);
    const struct mapping *first = NULL;
    bool has_sites = false;
    for (size_t i = 0; i < mappings.count && !has_sites; i++) {
        const struct mapping *mapping = &mappings.items[i];
        if (*mapping->path == '/' && !mapping->offset)
            first = mapping;
        if (first && mapping->is_code && strcmp(mapping->path, first->path) == 0) {
            has_sites = is_instrumented(tid, first->start);
            first = NULL;
        }
    }
    mapped_free(&mappings);
    return has_sites;
}
