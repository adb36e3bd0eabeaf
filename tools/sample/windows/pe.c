#include "sample/windows/pe.h"

#include <io.h>

#include "base/memory.h"

const void *pe_at_offset(const struct pe *pe, uint64_t offset, uint64_t size)
{
    return offset <= pe->size && size <= pe->size - offset ? pe->file + offset : NULL;
}

static bool read_headers(struct pe *pe)
{
    const IMAGE_DOS_HEADER *dos = pe_at_offset(pe, 0, sizeof *dos);
    if (!dos || dos->e_magic != IMAGE_DOS_SIGNATURE)
        return false;
    uint64_t start = (uint32_t)dos->e_lfanew;
    pe->headers = pe_at_offset(pe, start, sizeof *pe->headers);
    if (!pe->headers || pe->headers->Signature != IMAGE_NT_SIGNATURE ||
        pe->headers->FileHeader.Machine != IMAGE_FILE_MACHINE_AMD64)
        return false;
    const IMAGE_FILE_HEADER *header = &pe->headers->FileHeader;
    pe->section_count = header->NumberOfSections;
    pe->sections = pe_at_offset(
        pe, start + offsetof(IMAGE_NT_HEADERS64, OptionalHeader) + header->SizeOfOptionalHeader,
        pe->section_count * sizeof *pe->sections);
    return pe->sections != NULL;
}

bool pe_read(struct pe *pe, int descriptor)
{
    int64_t size = _filelengthi64(descriptor);
    *pe = (struct pe){.size = size > 0 && size < INT32_MAX ? (size_t)size : 0};
    pe->file = memory_new(pe->size + 1, 1);
    bool is_read = _read(descriptor, pe->file, (unsigned)pe->size) == size && read_headers(pe);
    _close(descriptor);
    if (!is_read)
        free(pe->file);
    return is_read;
}

static size_t stored_size(const IMAGE_SECTION_HEADER *section)
{
    return MIN(section->SizeOfRawData, section->Misc.VirtualSize);
}

const IMAGE_SECTION_HEADER *pe_section(const struct pe *pe, uint64_t address)
{
    for (size_t i = 0; i < pe->section_count; i++)
        if (address - pe->sections[i].VirtualAddress < stored_size(&pe->sections[i]))
            return &pe->sections[i];
    return NULL;
}

const uint8_t *pe_rest(const struct pe *pe, uint64_t address, size_t *size)
{
    const IMAGE_SECTION_HEADER *section = pe_section(pe, address);
    if (!section)
        return NULL;
    uint64_t within = address - section->VirtualAddress;
    *size = stored_size(section) - within;
    return pe_at_offset(pe, section->PointerToRawData + within, *size);
}

const void *pe_at(const struct pe *pe, uint64_t address, uint64_t size)
{
    size_t available;
    const uint8_t *bytes = pe_rest(pe, address, &available);
    return bytes && size <= available ? bytes : NULL;
}

bool pe_is_code(const struct pe *pe, uint64_t address)
{
    const IMAGE_SECTION_HEADER *section = pe_section(pe, address);
    return section && (section->Characteristics & IMAGE_SCN_MEM_EXECUTE);
}

const RUNTIME_FUNCTION *pe_functions(const struct pe *pe, size_t *count)
{
    IMAGE_DATA_DIRECTORY place =
        pe->headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION];
    const RUNTIME_FUNCTION *functions = pe_at(pe, place.VirtualAddress, place.Size);
    *count = functions ? place.Size / sizeof *functions : 0;
    return functions;
}
