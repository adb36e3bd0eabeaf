#include "ingest/libraries.h"

#include <string.h>

#include "symbol/name.h"

uint32_t libraries_add_function(struct writer *writer, struct trace_function function,
                                uint32_t flags)
{
    char *name = symbol_name(function.name, true), *short_name = symbol_name(function.name, false);
    function.name = name;
    function.short_name = short_name;
    uint32_t number = writer_function(writer, &function);
    if (flags & FUNCTION_HAS_UNSEEN_CALLS) {
        char *note = memory_format(
            function.excluded ? "%.200s is left out: some code calls it by an address that it also "
                                "keeps or compares. Build without -fno-plt."
                              : "The address of %.200s is taken, and calls through that are not "
                                "counted.",
            short_name);
        writer_note(writer, note);
        free(note);
    }
    free(name);
    free(short_name);
    return number;
}

bool libraries_number_landing(struct stream *stream)
{
    struct blob_landing landing;
    if (stream->blob.count < sizeof landing)
        return false;
    memcpy(&landing, stream->blob.items, sizeof landing);
    uint32_t function;
    bool is_named =
        ids_find(&stream->ingest->ids, stream->process->serial, landing.function, &function);
    landing.function = is_named ? (uint64_t)function + 1 : 0;
    memcpy(stream->blob.items, &landing, sizeof landing);
    return true;
}
