#include "record/attach/program.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/attach/remote.h"
#include "runtime/attach_layout.h"
#include "sample/source/mapped.h"

enum { FRAME_LIMIT = 256, PAGE_BYTES = 4096 };

/* What it means for a thread to have a frame in some code. */
enum trait {
    ALWAYS_BUSY = 1, /* the loader or the runtime may be in the midst of something */
    ALLOCATING = 2,
    IN_LIBC = 4,   /* unless it is waiting, or has called back, it may hold any lock of libc's */
    LOCKING = 8,   /* a mutex of the program's */
    AWAITING = 16, /* us */
};

struct span {
    uint64_t start, end;
    enum trait traits;
};

struct program_parts {
    uint32_t tid;
    int memory;
    Dwfl *dwfl;
    Dwfl_Module *libc;
    ARRAY(struct span) spans;
    ARRAY(uint64_t) gaps; /* with room for errand_code; the best first */
};

static int find_elf(Dwfl_Module *module, void **parts, const char *name, Dwarf_Addr start,
                    char **path, Elf **elf)
{
    uint32_t tid = ((const struct program_parts *)*parts)->tid;
    if (*name == '/' && (*path = mapped_source(tid, name, start)))
        return open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    /* This reads the vDSO, and a file that has been deleted, from memory. */
    return *name == '[' || strstr(name, MAPPED_DELETED)
               ? dwfl_linux_proc_find_elf(module, parts, name, start, path, elf)
               : -1;
}

static int find_no_debug_info(Dwfl_Module *module, void **parts, const char *name, Dwarf_Addr start,
                              const char *path, const char *link, GElf_Word sum, char **found)
{
    (void)module, (void)parts, (void)name, (void)start, (void)path, (void)link, (void)sum;
    (void)found;
    return -1;
}

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_among(const char *name, const char *const *names, bool may_be_part)
{
    for (; *names; names++)
        if (may_be_part ? strstr(name, *names) != NULL : strcmp(name, *names) == 0)
            return true;
    return false;
}

struct function {
    const char *name;
    uint64_t start, size;
};
typedef ARRAY(struct function) function_list;

static function_list list_functions(Dwfl_Module *module)
{
    function_list functions = {0};
    for (int i = dwfl_module_getsymtab(module); i-- > 1;) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            *ARRAY_ADD(functions) = (struct function){name, start, symbol.st_size};
    }
    return functions;
}

static uint64_t find_function(const function_list *functions, const char *name)
{
    for (size_t i = 0; i < functions->count; i++)
        if (strcmp(functions->items[i].name, name) == 0)
            return functions->items[i].start;
    return 0;
}

static void mark_functions(struct program_parts *parts, const function_list *functions,
                           const char *const *names, bool may_be_part, enum trait traits)
{
    for (size_t i = 0; i < functions->count; i++) {
        const struct function *function = &functions->items[i];
        if (is_among(function->name, names, may_be_part))
            *ARRAY_ADD(parts->spans) =
                (struct span){function->start, function->start + function->size, traits};
    }
}

/* The last page of a segment is mapped to its end, and executable, but no part of the segment. */
static void find_gaps(struct program_parts *parts, Dwfl_Module *module)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t end = bias + segment.p_vaddr + segment.p_memsz, room = -end % PAGE_BYTES;
        if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_X | PF_W)) != PF_X ||
            room < errand_code_size)
            continue;
        *ARRAY_ADD(parts->gaps) = end + room - errand_code_size;
        if (module == parts->libc) {
            parts->gaps.items[parts->gaps.count - 1] = parts->gaps.items[0];
            parts->gaps.items[0] = end + room - errand_code_size;
        }
    }
}

static void take_libc(struct program *program, const function_list *functions)
{
    static const char *const busy[] = {"dl_iterate_phdr", "fork", "exit", NULL};
    static const char *const allocating[] = {"malloc",        "calloc",         "realloc",
                                             "free",          "memalign",       "posix_memalign",
                                             "aligned_alloc", "pthread_create", NULL};
    static const char *const locking[] = {"pthread_mutex_lock", NULL};
    mark_functions(program->parts, functions, busy, false, ALWAYS_BUSY);
    mark_functions(program->parts, functions, allocating, false, ALLOCATING);
    mark_functions(program->parts, functions, locking, false, LOCKING);
    if (find_function(functions, "dlopen")) {
        program->dlopen = find_function(functions, "dlopen");
        program->dlerror = find_function(functions, "dlerror");
    }
    if (find_function(functions, "__errno_location"))
        program->errno_location = find_function(functions, "__errno_location");
}

static int adopt_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                        void *parts)
{
    (void)module, (void)path, (void)start;
    *data = parts;
    return DWARF_CB_OK;
}

static int take_module(Dwfl_Module *module, void **data, const char *path, Dwarf_Addr start,
                       void *context)
{
    static const char *const allocator_words[] = {"alloc", "free", "memalign", "arena", NULL};
    struct program *program = context;
    struct program_parts *parts = *data;
    const char *name = basename(path);
    struct span whole = {.start = start};
    dwfl_module_info(module, NULL, NULL, &whole.end, NULL, NULL, NULL, NULL);
    dwfl_module_eh_cfi(module, &(Dwarf_Addr){0});
    function_list functions = list_functions(module);
    bool is_libc = begins(name, "libc.so") || begins(name, "libc-2.");
    if (is_libc)
        parts->libc = module;
    if (is_libc || begins(name, "libdl.so") || begins(name, "libdl-2.") ||
        begins(name, "libpthread")) {
        whole.traits = IN_LIBC;
        take_libc(program, &functions);
    } else if (begins(name, "ld-")) {
        whole.traits = ALWAYS_BUSY;
        program->has_loader = true;
    } else if (strstr(name, "libftrace.so")) {
        whole.traits = ALWAYS_BUSY;
    } else if (find_function(&functions, "malloc")) {
        whole.traits = strstr(name, ".so") ? ALLOCATING : 0;
        mark_functions(parts, &functions, allocator_words, true, ALLOCATING);
    }
    *ARRAY_ADD(parts->spans) = whole;
    if (find_function(&functions, "__ftrace_register")) {
        program->has_runtime = true;
        program->serve = find_function(&functions, ATTACH_ENTRY);
        mark_functions(parts, &functions, (const char *[]){ATTACH_AWAIT, NULL}, false, AWAITING);
    }
    if (*path == '/')
        find_gaps(parts, module);
    free(functions.items);
    return DWARF_CB_OK;
}

bool program_open(struct program *program, uint32_t pid, uint32_t tid)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = find_no_debug_info};
    struct program_parts *parts = memory_new(1, sizeof *parts);
    *parts = (struct program_parts){tid, remote_open(tid),
                                    .dwfl = memory_checked(dwfl_begin(&callbacks))};
    *program = (struct program){pid, .parts = parts};
    bool is_open = parts->memory >= 0 && dwfl_linux_proc_report(parts->dwfl, (pid_t)tid) == 0 &&
                   dwfl_report_end(parts->dwfl, NULL, NULL) == 0;
    if (is_open) {
        dwfl_getmodules(parts->dwfl, adopt_module, parts, 0);
        is_open = dwfl_linux_proc_attach(parts->dwfl, (pid_t)tid, true) == 0;
    }
    if (is_open)
        dwfl_getmodules(parts->dwfl, take_module, program, 0);
    else
        program_close(program);
    return is_open;
}

bool program_add_code(struct program *program)
{
    const struct program_parts *parts = program->parts;
    program->code = parts->gaps.count ? parts->gaps.items[0] : 0;
    return program->code && pwrite(parts->memory, errand_code, errand_code_size,
                                   (off_t)program->code) == (ssize_t)errand_code_size;
}

bool program_is_there(const struct program *program)
{
    return program->parts &&
           pread(program->parts->memory, &(char){0}, 1, (off_t)program->code) == 1;
}

struct verdict {
    const struct program *program;
    bool is_waiting;
    size_t frames;
    enum trait traits;
};

static int take_frame(Dwfl_Frame *frame, void *context)
{
    struct verdict *verdict = context;
    const struct program_parts *parts = verdict->program->parts;
    Dwarf_Addr pc;
    bool was_interrupted;
    if (!dwfl_frame_pc(frame, &pc, &was_interrupted))
        return DWARF_CB_ABORT;
    pc -= !was_interrupted;
    enum trait traits = 0;
    for (size_t i = 0; i < parts->spans.count; i++)
        if (pc >= parts->spans.items[i].start && pc < parts->spans.items[i].end)
            traits |= parts->spans.items[i].traits;
    if (!was_interrupted || (!verdict->frames && verdict->is_waiting))
        traits &= ~IN_LIBC;
    if (!verdict->frames && verdict->is_waiting && traits & AWAITING)
        return DWARF_CB_ABORT;
    /* Nothing says how to leave our own code, where a thread may wait to finish a transfer. */
    if (pc - verdict->program->code < errand_code_size) {
        verdict->traits |= !verdict->frames && verdict->is_waiting ? 0 : ALWAYS_BUSY;
        return DWARF_CB_ABORT;
    }
    verdict->traits |= traits;
    return ++verdict->frames < FRAME_LIMIT ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* The kernel would restart it if the thread went on from there, and cannot once we have moved it.
 */
static bool is_in_restartable_sequence(uint32_t tid, uint64_t pc)
{
    enum { GET_CONFIGURATION = 0x420f, CURRENT_SECTION = 8 };
    struct {
        uint64_t address, rest[2];
    } area = {0};
    struct {
        uint64_t flags, start, size;
    } section;
    uint64_t current;
    return ptrace((enum __ptrace_request)GET_CONFIGURATION, tid, sizeof area, &area) > 0 &&
           area.address &&
           remote_read(tid, area.address + CURRENT_SECTION, &current, sizeof current) && current &&
           remote_read(tid, current, &section, sizeof section) && pc - section.start < section.size;
}

/* After an exec it has not. */
static bool has_code(const struct program *program, uint32_t tid)
{
    uint8_t start[32];
    return remote_read(tid, program->code, start, sizeof start) &&
           memcmp(start, errand_code, MIN(sizeof start, errand_code_size)) == 0;
}

bool program_is_safe(const struct program *program, uint32_t tid, const struct errand_pose *pose,
                     bool loads)
{
    enum { CONTENDED = 2 };
    struct verdict verdict = {program, .is_waiting = pose->is_waiting};
    if (!has_code(program, tid) || is_in_restartable_sequence(tid, pose->pc))
        return false;
    dwfl_getthread_frames(program->parts->dwfl, (pid_t)tid, take_frame, &verdict);
    /* A thread that waits for one lock of libc's may hold another. */
    bool awaits_lock = pose->is_waiting && pose->call.number == SYS_futex &&
                       (int)pose->call.arguments[1] == FUTEX_WAIT_PRIVATE &&
                       (int)pose->call.arguments[2] == CONTENDED;
    if (awaits_lock && !(verdict.traits & LOCKING))
        verdict.traits |= IN_LIBC;
    return !(verdict.traits & (loads ? ALWAYS_BUSY | ALLOCATING | IN_LIBC : ALWAYS_BUSY));
}

void program_close(struct program *program)
{
    struct program_parts *parts = program->parts;
    if (!parts)
        return;
    if (parts->memory >= 0)
        close(parts->memory);
    dwfl_end(parts->dwfl);
    free(parts->spans.items);
    free(parts->gaps.items);
    free(parts);
    program->parts = NULL;
}
