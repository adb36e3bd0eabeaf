/* The format is that of tools/perf/Documentation/jitdump-specification.txt in Linux. The JIT ran on
 * this machine, so the byte order is ours. */
#include <string.h>

#include "base/memory.h"
#include "sample/jit/jit_formats.h"

enum { MAGIC = 0x4a695444, NEWEST_VERSION = 2, FLAG_COUNTS_CYCLES = 1 };
enum { RECORD_LOAD, RECORD_MOVE };

struct file_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
};

struct record_header {
    uint32_t type, size;
    uint64_t time;
};

/* Followed by the name and the code. */
struct load {
    uint32_t pid, tid;
    uint64_t vma, address, size, index;
};

struct move {
    uint32_t pid, tid;
    uint64_t vma, old_address, address, size, index;
};

/* These return a fault, or NULL. */
static const char *deliver(struct jit_parser *parser, struct jit_entry *entry)
{
    if (entry->pid == parser->pid)
        entry->pid = 0;
    if (entry->address + entry->size < entry->address)
        return "some code ends past the last address";
    if (entry->size && (!entry->name || *entry->name))
        parser->take(parser->context, entry);
    return NULL;
}

static const char *take_load(struct jit_parser *parser, const uint8_t *bytes, size_t size,
                             uint64_t time)
{
    struct load load;
    if (size <= sizeof load)
        return "a record is too short for its type";
    memcpy(&load, bytes, sizeof load);
    char name[JIT_NAME_LIMIT];
    size_t room = MIN(size - sizeof load, sizeof name - 1);
    size_t length = strnlen((const char *)bytes + sizeof load, room);
    if (length == size - sizeof load)
        return "a name has no end";
    memcpy(name, bytes + sizeof load, length);
    name[length] = 0;
    return deliver(parser, &(struct jit_entry){load.address, load.size, name, 0, time, load.pid});
}

static const char *take_move(struct jit_parser *parser, const uint8_t *bytes, size_t size,
                             uint64_t time)
{
    struct move move;
    if (size < sizeof move)
        return "a record is too short for its type";
    memcpy(&move, bytes, sizeof move);
    return deliver(parser, &(struct jit_entry){move.address, move.size, NULL, move.old_address,
                                               time, move.pid});
}

/* These two set `skip` once they have had enough bytes. */
static const char *take_header(struct jit_parser *parser, const uint8_t *bytes, size_t size)
{
    struct file_header header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, bytes, sizeof header);
    if (header.magic != MAGIC || header.size < sizeof header)
        return "it does not begin with a jitdump header";
    if (header.version > NEWEST_VERSION || header.flags & ~(uint64_t)FLAG_COUNTS_CYCLES)
        return "its version or flags are unknown";
    parser->has_begun = true;
    parser->pid = header.pid;
    parser->counts_cycles = header.flags & FLAG_COUNTS_CYCLES;
    parser->skip = header.size;
    return NULL;
}

static const char *take_record(struct jit_parser *parser, const uint8_t *bytes, size_t size)
{
    struct record_header header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, bytes, sizeof header);
    if (header.size < sizeof header)
        return "a record is shorter than its own header";
    size_t needed = MIN(header.size - sizeof header, sizeof(struct load) + JIT_NAME_LIMIT);
    if (size - sizeof header < needed)
        return NULL;
    parser->skip = header.size;
    parser->latest_time = MAX(parser->latest_time, header.time);
    if (header.type == RECORD_LOAD)
        return take_load(parser, bytes + sizeof header, needed, header.time);
    if (header.type == RECORD_MOVE)
        return take_move(parser, bytes + sizeof header, needed, header.time);
    return NULL;
}

size_t jitdump_parse(struct jit_parser *parser, const uint8_t *bytes, size_t size, bool is_end)
{
    size_t done = 0;
    while (done < size && !parser->fault) {
        if (!parser->skip)
            parser->fault =
                (parser->has_begun ? take_record : take_header)(parser, bytes + done, size - done);
        if (!parser->skip)
            break;
        size_t step = MIN(parser->skip, size - done);
        parser->skip -= step;
        done += step;
    }
    if (is_end && !parser->fault && (done < size || parser->skip))
        parser->fault = "it ends in the middle of a record";
    parser->has_given_up = parser->fault != NULL;
    return parser->has_given_up ? size : done;
}
