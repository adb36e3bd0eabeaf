/* A PE file for x86-64, which may hold anything. Addresses are relative to the image's base. */
#ifndef FTRACE_SAMPLE_WINDOWS_PE_H
#define FTRACE_SAMPLE_WINDOWS_PE_H

#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

struct pe {
    uint8_t
        *file; /* a copy, with a zero after it: a mapping would keep a build from replacing it */
    size_t size;
    const IMAGE_NT_HEADERS64 *headers;
    const IMAGE_SECTION_HEADER *sections;
    size_t section_count;
};

/* Closes the descriptor. False if it is no such file; otherwise, free `file`. */
bool pe_read(struct pe *pe, int descriptor);
/* Each is NULL unless all that is asked for is there. */
const void *pe_at_offset(const struct pe *pe, uint64_t offset, uint64_t size);
const void *pe_at(const struct pe *pe, uint64_t address, uint64_t size);
const IMAGE_SECTION_HEADER *pe_section(const struct pe *pe, uint64_t address);
/* From this address to the end of its section. */
const uint8_t *pe_rest(const struct pe *pe, uint64_t address, size_t *size);
bool pe_is_code(const struct pe *pe, uint64_t address);
/* The unwind table, in order of address. */
const RUNTIME_FUNCTION *pe_functions(const struct pe *pe, size_t *count);

#endif
