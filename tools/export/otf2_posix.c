/* OTF2, through its library: a location for each thread, in a group for each process. Processes are
 * numbered by rank, as tools for MPI expect. */
#include <otf2/otf2.h>
#include <string.h>

#include "analysis/describe.h"
#include "base/bytes.h"
#include "base/map.h"
#include "base/text.h"
#include "export/export.h"
#include "export/marks.h"
#include "export/otf2_place.h"

/* The attributes of a leave event: those that mark_of() names, and one more. */
static const char *const marks[] = {"continued", "unfinished", "unwound", "estimated"};
enum { ESTIMATED = COUNT_OF(marks) - 1 };

enum { LONGEST_STRING = 1 << 18, NO_ID = -1 }; /* a string must fit in a chunk */

struct location {
    uint32_t thread;
    uint32_t process, rank; /* to sort by */
    bool is_later_process;  /* not the first of its file */
    uint64_t events;
};

struct writer {
    const struct selection *selection;
    OTF2_Archive *archive;
    ARRAY(struct location) locations;
    uint32_t *location_of;   /* by thread */
    ARRAY(uint32_t) regions; /* their functions */
    uint32_t *region_of;     /* by function: 1 + its region, or 0 */

    OTF2_AttributeList *attributes;
    OTF2_EvtWriter *events; /* of `thread`, or NULL */
    uint32_t thread;
    uint64_t last_ns, end_ns;

    OTF2_GlobalDefWriter *definitions;
    uint32_t strings;
    struct map string_of;   /* 1 + its number, by the address of a text that outlives the writer */
    OTF2_ErrorCode failure; /* the first. The library tells us of each, so no call is checked */
};

static OTF2_ErrorCode note_failure(void *context, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct writer *writer = context;
    if (code > OTF2_SUCCESS && !writer->failure)
        writer->failure = code;
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* A buffer is written out when it is refused a second chunk. By itself it would take 128 MB. */
static void *take_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)context, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = memory_resize(NULL, size, 1));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)context, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static int compare_locations(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    int order = a->is_later_process - b->is_later_process;
    order = order ? order : larger_first(b->rank, a->rank);
    order = order ? order : larger_first(b->process, a->process);
    return order ? order : larger_first(b->thread, a->thread);
}

static void number_locations(struct writer *writer)
{
    const struct trace *trace = writer->selection->trace;
    uint32_t file = NO_ID, first_process = NO_ID;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        uint32_t process = trace->threads.items[i].process;
        if (!writer->selection->options.threads[i])
            continue;
        if (trace->processes.items[process].file != file) {
            file = trace->processes.items[process].file;
            first_process = process;
        }
        *ARRAY_ADD(writer->locations) = (struct location){
            i, process, trace->files.items[file].rank.number, process != first_process, 0};
    }
    qsort(ARRAY_RESERVE(writer->locations, 1), writer->locations.count, sizeof(struct location),
          compare_locations);
    for (uint32_t i = 0; i < writer->locations.count; i++)
        writer->location_of[writer->locations.items[i].thread] = i;
}

static void close_events(struct writer *writer)
{
    if (writer->events)
        OTF2_Archive_CloseEvtWriter(writer->archive, writer->events);
    writer->events = NULL;
}

/* Counts an event, and gives its time. False if nothing more can be written. */
static bool begin_event(struct writer *writer, uint32_t thread, uint64_t ns)
{
    uint32_t location = writer->location_of[thread];
    if (!writer->failure && (!writer->events || writer->thread != thread)) {
        close_events(writer);
        writer->events = OTF2_Archive_GetEvtWriter(writer->archive, location);
        writer->thread = thread;
        writer->last_ns = 0;
    }
    writer->locations.items[location].events++;
    writer->last_ns = MAX(writer->last_ns, ns);
    writer->end_ns = MAX(writer->end_ns, ns);
    return !writer->failure;
}

static void otf2_enter(void *context, struct call *call)
{
    struct writer *writer = context;
    if (!writer->region_of[call->function]) {
        *ARRAY_ADD(writer->regions) = call->function;
        writer->region_of[call->function] = (uint32_t)writer->regions.count;
    }
    if (begin_event(writer, call->thread, call->start_ns))
        OTF2_EvtWriter_Enter(writer->events, NULL, writer->last_ns,
                             writer->region_of[call->function] - 1);
}

static void otf2_leave(void *context, struct call *call)
{
    struct writer *writer = context;
    if (!begin_event(writer, call->thread, call->end_ns))
        return;
    const char *mark = mark_of(call);
    for (uint32_t i = 0; mark && i < ESTIMATED; i++)
        if (strcmp(mark, marks[i]) == 0)
            OTF2_AttributeList_AddUint8(writer->attributes, i, true);
    if (call->flags & CALL_ESTIMATED)
        OTF2_AttributeList_AddUint8(writer->attributes, ESTIMATED, true);
    OTF2_EvtWriter_Leave(writer->events, writer->attributes, writer->last_ns,
                         writer->region_of[call->function] - 1);
}

/* Readers want both files of every location, even if they hold nothing. */
static void write_locations(struct writer *writer)
{
    static const struct replay_consumer consumer = {otf2_enter, otf2_leave};
    OTF2_Archive *archive = writer->archive;
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    selection_replay(writer->selection, &consumer, writer);
    close_events(writer);
    for (size_t i = 0; i < writer->locations.count && !writer->failure; i++) {
        if (!writer->locations.items[i].events)
            OTF2_Archive_CloseEvtWriter(archive, OTF2_Archive_GetEvtWriter(archive, i));
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
}

/* Takes over the text, which is printable. */
static OTF2_StringRef define_string(struct writer *writer, char *text)
{
    if (strlen(text) > LONGEST_STRING)
        text_shorten(text, LONGEST_STRING / 4);
    OTF2_GlobalDefWriter_WriteString(writer->definitions, writer->strings, text);
    free(text);
    return writer->strings++;
}

/* For a constant, or a text of the trace's, which has one copy of each. */
static OTF2_StringRef string_for(struct writer *writer, const char *text)
{
    if (!map_get(&writer->string_of, (uintptr_t)text))
        map_put(&writer->string_of, (uintptr_t)text,
                1 + define_string(writer, text_printable(text)));
    return (OTF2_StringRef)map_get(&writer->string_of, (uintptr_t)text) - 1;
}

static void define_regions(struct writer *writer, owned_texts labels)
{
    for (uint32_t i = 0; i < writer->regions.count; i++) {
        uint32_t index = writer->regions.items[i];
        const struct trace_function *function = &writer->selection->trace->functions.items[index];
        OTF2_StringRef name = define_string(writer, memory_format("%s", labels.items[index]));
        OTF2_StringRef module = string_for(writer, function->module);
        OTF2_GlobalDefWriter_WriteRegion(
            writer->definitions, i, name, name, module, OTF2_REGION_ROLE_FUNCTION,
            function->kind == FUNCTION_SAMPLED ? OTF2_PARADIGM_SAMPLING
            : function->kind == FUNCTION_GUEST ? OTF2_PARADIGM_USER
                                               : OTF2_PARADIGM_COMPILER,
            OTF2_REGION_FLAG_NONE, string_for(writer, function->file), function->line,
            function->line);
    }
}

/* `nodes` has the hosts so far. Node 0 is their root. */
static OTF2_SystemTreeNodeRef node_for(struct writer *writer, struct map *nodes, const char *host)
{
    if (!map_get(nodes, (uintptr_t)host)) {
        map_put(nodes, (uintptr_t)host, nodes->count + 1);
        OTF2_StringRef name = string_for(writer, host);
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, nodes->count, name,
                                                 string_for(writer, "node"), 0);
    }
    return (OTF2_SystemTreeNodeRef)map_get(nodes, (uintptr_t)host);
}

static void define_system(struct writer *writer)
{
    const struct trace *trace = writer->selection->trace;
    OTF2_StringRef machine = string_for(writer, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer->definitions, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    struct map nodes = {0};
    for (uint32_t i = 0, groups = 0; i < writer->locations.count; i++) {
        const struct location *location = &writer->locations.items[i];
        if (!i || location->process != location[-1].process) {
            uint32_t file = trace->processes.items[location->process].file;
            OTF2_StringRef name = define_string(writer, describe_process(trace, location->process));
            OTF2_GlobalDefWriter_WriteLocationGroup(
                writer->definitions, groups++, name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                node_for(writer, &nodes, trace->files.items[file].host),
                OTF2_UNDEFINED_LOCATION_GROUP);
        }
        OTF2_GlobalDefWriter_WriteLocation(
            writer->definitions, i, define_string(writer, describe_thread(trace, location->thread)),
            OTF2_LOCATION_TYPE_CPU_THREAD, location->events, groups - 1);
    }
    map_free(&nodes);
}

static void define_untimed(struct writer *writer, owned_texts labels)
{
    struct untimed untimed = marks_untimed(writer->selection);
    OTF2_StringRef *names = memory_new(labels.count, sizeof *names); /* 0 is some other string */
    for (size_t i = 0; i < untimed.rows.count; i++) {
        const struct untimed_row *row = &untimed.rows.items[i];
        bool is_estimated = marks_count_is_estimated(&untimed, row->function);
        if (!names[row->function])
            names[row->function] = define_string(
                writer, memory_format("%s calls of %s", is_estimated ? "estimated" : "counted",
                                      labels.items[row->function]));
        OTF2_GlobalDefWriter_WriteLocationProperty(
            writer->definitions, writer->location_of[row->thread], names[row->function],
            OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = row->calls});
    }
    free(names);
    untimed_free(&untimed);
}

static void write_definitions(struct writer *writer)
{
    const struct trace *trace = writer->selection->trace;
    const struct trace_file *file = trace->files.items;
    uint64_t from_ns = writer->selection->options.from_ns;
    writer->definitions = OTF2_Archive_GetGlobalDefWriter(writer->archive);
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer->definitions, 1000000000, from_ns, MAX(writer->end_ns, from_ns) - from_ns + 1,
        file->started_unix_ns ? file->started_unix_ns - file->start_ns + from_ns
                              : OTF2_UNDEFINED_TIMESTAMP);
    OTF2_StringRef nothing = string_for(writer, "");
    for (uint32_t i = 0; i < COUNT_OF(marks); i++)
        OTF2_GlobalDefWriter_WriteAttribute(writer->definitions, i, string_for(writer, marks[i]),
                                            nothing, OTF2_TYPE_UINT8);
    owned_texts labels = describe_functions(trace, KEY_NAME);
    define_system(writer);
    define_regions(writer, labels);
    define_untimed(writer, labels);
    owned_texts_free(labels);
}

/* The anchor file is one small chunk, so of many files' remarks it holds the first. */
static void describe_archive(const struct writer *writer)
{
    const struct trace *trace = writer->selection->trace;
    struct bytes text = {0};
    char *command = describe_command(trace->files.items);
    bytes_print(&text, "%s", command);
    free(command);
    owned_texts remarks = describe_remarks(trace);
    for (size_t i = 0; i < remarks.count; i++)
        bytes_print(&text, " | %s", remarks.items[i]);
    owned_texts_free(remarks);
    text_shorten((char *)text.items, LONGEST_STRING / 16);
    OTF2_Archive_SetDescription(writer->archive, (char *)text.items);
    OTF2_Archive_SetCreator(writer->archive, "ftrace " FTRACE_VERSION);
    OTF2_Archive_SetBoolProperty(writer->archive, "FTRACE::COMPLETE", trace->complete, true);
    free(text.items);
}

static void write_archive(struct writer *writer, const struct otf2_place *place)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {take_chunk, free_chunk};
    writer->archive = OTF2_Archive_Open(place->draft, place->name, OTF2_FILEMODE_WRITE,
                                        OTF2_CHUNK_SIZE_EVENTS_DEFAULT, 2 * LONGEST_STRING,
                                        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!writer->archive) {
        writer->failure = writer->failure ? writer->failure : OTF2_ERROR_INVALID;
        return;
    }
    OTF2_Archive_SetFlushCallbacks(writer->archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(writer->archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(writer->archive);
    write_locations(writer);
    if (!writer->failure) {
        write_definitions(writer);
        describe_archive(writer);
    }
    OTF2_Archive_Close(writer->archive);
}

static bool write_otf2(const struct export_job *job, struct error *error)
{
    const struct trace *trace = job->selection->trace;
    struct otf2_place place;
    if (!otf2_place_open(&place, job->path, error))
        return false;
    struct writer writer = {job->selection,
                            .location_of = memory_new(trace->threads.count, sizeof(uint32_t)),
                            .region_of = memory_new(trace->functions.count, sizeof(uint32_t)),
                            .attributes = memory_checked(OTF2_AttributeList_New())};
    OTF2_Error_RegisterCallback(note_failure, &writer);
    number_locations(&writer);
    if (!writer.locations.count) {
        fail(error, "the trace has no threads, and an OTF2 archive needs one.");
    } else {
        write_archive(&writer, &place);
        if (writer.failure)
            fail(error, "cannot write %s: %s.", job->path,
                 OTF2_Error_GetDescription(writer.failure));
    }
    OTF2_Error_RegisterCallback(NULL, NULL);
    OTF2_AttributeList_Delete(writer.attributes);
    map_free(&writer.string_of);
    free(writer.locations.items);
    free(writer.location_of);
    free(writer.regions.items);
    free(writer.region_of);
    return otf2_place_close(&place, writer.locations.count && !writer.failure, error);
}

const struct export_format otf2_format = {
    .name = "otf2",
    .summary = "Timeline for Vampir and Scalasca: a set of files",
    .ending = ".otf2",
    .is_archive = true,
    .write = write_otf2,
};
