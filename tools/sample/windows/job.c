#include "sample/windows/job.h"

#include <string.h>

#include <tlhelp32.h>
#include <winternl.h>

#include "base/text.h"

enum { MILLISECOND = 1000000, LIST_EVERY_NS = 250 * MILLISECOND, PATH_BYTES = 4096 };

struct job_mapping {
    uint64_t start, size;
    char *path; /* "" for generated code */
};

/* The documented way lists every thread of the machine, which takes milliseconds. */
static NTSTATUS(NTAPI *next_thread)(HANDLE process, HANDLE last, ACCESS_MASK access,
                                    ULONG attributes, ULONG flags, HANDLE *next);
static HRESULT(WINAPI *get_description)(HANDLE thread, wchar_t **name);

bool job_open(struct job *job, struct source *source, uint32_t pid)
{
    next_thread = (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "NtGetNextThread");
    get_description =
        (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "GetThreadDescription");
    *job = (struct job){
        .source = source, .handle = CreateJobObjectW(NULL, NULL), .looked_ns = source_now_ns()};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    SetInformationJobObject(job->handle, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    if (!pid) /* it could not be started */
        return true;
    HANDLE process = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, pid);
    bool is_in = next_thread && process && AssignProcessToJobObject(job->handle, process);
    if (process)
        CloseHandle(process);
    return is_in;
}

static char *utf8_of(const wchar_t *wide)
{
    char text[PATH_BYTES];
    bool fits = WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    return memory_format("%s", fits ? text : "");
}

static char *name_of(const struct job_process *process)
{
    wchar_t wide[PATH_BYTES] = L"";
    QueryFullProcessImageNameW(process->handle, 0, wide, &(DWORD){ARRAYSIZE(wide)});
    char *path = utf8_of(wide), *name = memory_format("%s", text_base_name(path));
    free(path);
    return name;
}

static void post(const struct job *job, const struct job_thread *thread, struct report report)
{
    report.pid = thread->process->pid;
    report.tid = thread->tid;
    source_post(job->source, &report);
}

static void add_threads(struct job *job, struct job_process *process)
{
    const ACCESS_MASK access =
        SYNCHRONIZE | THREAD_QUERY_INFORMATION | THREAD_GET_CONTEXT | THREAD_SUSPEND_RESUME;
    HANDLE last = NULL, spare = NULL;
    for (HANDLE next; next_thread(process->handle, last, access, 0, 0, &next) >= 0; last = next) {
        if (spare)
            CloseHandle(spare);
        uint32_t tid = GetThreadId(next);
        bool is_new = !map_get(&job->by_tid, tid) && WaitForSingleObject(next, 0) == WAIT_TIMEOUT;
        spare = is_new ? NULL : next;
        if (!is_new)
            continue;
        struct job_thread *thread = memory_new(1, sizeof *thread);
        *thread = (struct job_thread){.process = process, .handle = next, .tid = tid};
        map_put(&job->by_tid, tid, true);
        *ARRAY_ADD(job->threads) = thread;
        post(job, thread,
             (struct report){process->thread_count++ ? REPORT_RENAMED : REPORT_EXECED,
                             .ns = job->looked_ns, .text = name_of(process)});
    }
    if (spare)
        CloseHandle(spare);
}

static void forget_mappings(struct job_process *process)
{
    for (size_t i = 0; i < process->mappings.count; i++)
        free(process->mappings.items[i].path);
    free(process->mappings.items);
}

static void forget_process(struct job *job, struct job_process *process)
{
    map_remove(&job->by_pid, process->pid);
    forget_mappings(process);
    CloseHandle(process->handle);
    free(process);
}

static void forget_thread(struct job *job, struct job_thread *thread)
{
    map_remove(&job->by_tid, thread->tid);
    if (!--thread->process->thread_count)
        forget_process(job, thread->process);
    CloseHandle(thread->handle);
    free(thread->unweighed.items);
    free(thread);
}

/* NULL if it cannot be sampled. An open handle keeps its id from being used again. */
static struct job_process *find_process(struct job *job, uint32_t pid)
{
    struct job_process *process = (void *)(uintptr_t)map_get(&job->by_pid, pid);
    if (process)
        return process;
    HANDLE handle = OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, FALSE, pid);
    if (!handle)
        return NULL;
    BOOL is_ours = FALSE, is_narrow = FALSE;
    IsProcessInJob(handle, job->handle, &is_ours);
    IsWow64Process(handle, &is_narrow);
    if (is_ours && is_narrow)
        source_note(job->source, "A 32-bit process was not sampled.");
    if (!is_ours || is_narrow) {
        CloseHandle(handle);
        return NULL;
    }
    process = memory_new(1, sizeof *process);
    *process = (struct job_process){.handle = handle, .pid = pid};
    map_put(&job->by_pid, pid, (uintptr_t)process);
    return process;
}

static void add_processes(struct job *job)
{
    enum { MOST = 4096 };
    static union {
        JOBOBJECT_BASIC_PROCESS_ID_LIST list;
        ULONG_PTR room[MOST + 1];
    } found;
    found.list.NumberOfProcessIdsInList = 0;
    QueryInformationJobObject(job->handle, JobObjectBasicProcessIdList, &found, sizeof found, NULL);
    for (size_t i = 0; i < MIN(found.list.NumberOfProcessIdsInList, MOST); i++) {
        struct job_process *process = find_process(job, (uint32_t)found.room[1 + i]);
        if (process)
            add_threads(job, process);
        if (process && !process->thread_count)
            forget_process(job, process);
    }
}

void job_update(struct job *job)
{
    uint64_t now = source_now_ns();
    /* First, so that no process seems to have ended with its last known thread. */
    add_processes(job);
    size_t kept = 0;
    for (size_t i = 0; i < job->threads.count; i++) {
        struct job_thread *thread = job->threads.items[i];
        if (thread->has_ended) {
            post(job, thread, (struct report){REPORT_EXITED, .ns = job->looked_ns});
            forget_thread(job, thread);
        } else {
            thread->has_ended = WaitForSingleObject(thread->handle, 0) == WAIT_OBJECT_0;
            job->threads.items[kept++] = thread;
        }
    }
    job->threads.count = kept;
    job->looked_ns = now;
}

static const struct job_mapping *find_mapping(const struct job_process *process, uint64_t address)
{
    for (size_t i = process->mappings.count; i--;)
        if (address - process->mappings.items[i].start < process->mappings.items[i].size)
            return &process->mappings.items[i];
    return NULL;
}

bool job_is_in_stubs(const struct job_process *process, uint64_t address)
{
    const struct job_mapping *mapping = find_mapping(process, address);
    const char *name = mapping ? text_base_name(mapping->path) : NULL;
    return !name || _stricmp(name, "ntdll.dll") == 0 || _stricmp(name, "win32u.dll") == 0;
}

/* Takes over the path. */
static void add_mapping(struct job *job, struct job_thread *thread, struct job_mapping mapping,
                        uint64_t ns)
{
    const struct job_mapping *old = find_mapping(thread->process, mapping.start);
    if (old && old->start == mapping.start && old->size == mapping.size &&
        strcmp(old->path, mapping.path) == 0) {
        free(mapping.path);
        return;
    }
    *ARRAY_ADD(thread->process->mappings) = mapping;
    post(job, thread,
         (struct report){REPORT_MAPPED, .ns = ns, .address = mapping.start, .size = mapping.size,
                         .text = memory_format("%s", mapping.path)});
}

/* Paths are spelled as the runtime spells them, so that both name the same functions. */
static void list_modules(struct job *job, struct job_thread *thread, uint64_t ns)
{
    HANDLE list = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, thread->process->pid);
    if (list == INVALID_HANDLE_VALUE)
        return;
    thread->process->listed_ns = ns;
    MODULEENTRY32W module = {.dwSize = sizeof module};
    for (bool has = Module32FirstW(list, &module); has; has = Module32NextW(list, &module)) {
        char *path = utf8_of(module.szExePath);
        for (char *at = path; (at = strchr(at, '\\'));)
            *at = '/';
        add_mapping(job, thread,
                    (struct job_mapping){(uintptr_t)module.modBaseAddr, module.modBaseSize, path},
                    ns);
    }
    CloseHandle(list);
}

static void update_name(struct job *job, struct job_thread *thread, uint64_t ns)
{
    wchar_t *wide;
    if (!get_description || FAILED(get_description(thread->handle, &wide)))
        return;
    char *name = utf8_of(wide);
    LocalFree(wide);
    if (!*name || strncmp(name, thread->name, sizeof thread->name - 1) == 0) {
        free(name);
        return;
    }
    strncpy(thread->name, name, sizeof thread->name - 1);
    post(job, thread, (struct report){REPORT_RENAMED, .ns = ns, .text = name});
}

void job_update_mappings(struct job *job, struct job_thread *thread, uint64_t address, uint64_t ns)
{
    struct job_process *process = thread->process;
    MEMORY_BASIC_INFORMATION region = {0};
    if (!find_mapping(process, address))
        VirtualQueryEx(process->handle, (void *)address, &region, sizeof region);
    if (region.State == MEM_COMMIT && region.Type != MEM_IMAGE)
        add_mapping(job, thread,
                    (struct job_mapping){(uintptr_t)region.AllocationBase,
                                         (uintptr_t)region.BaseAddress + region.RegionSize -
                                             (uintptr_t)region.AllocationBase,
                                         memory_text("", 0)},
                    ns);
    if (region.Type == MEM_IMAGE || ns - process->listed_ns >= LIST_EVERY_NS)
        list_modules(job, thread, ns);
    if (ns - thread->named_ns >= LIST_EVERY_NS) {
        thread->named_ns = ns;
        update_name(job, thread, ns);
    }
}

void job_close(struct job *job)
{
    for (size_t i = 0; i < job->threads.count; i++)
        forget_thread(job, job->threads.items[i]);
    free(job->threads.items);
    map_free(&job->by_tid);
    map_free(&job->by_pid);
    CloseHandle(job->handle);
}
