/* Runs one loop at one address under the name "first" for 100 ms, "second" for 200 ms and, where
 * the route can take a name back, none for 100 ms. The argument says how the names are made known.
 */
#include <assert.h>
#include <dlfcn.h>
#include <ftrace.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "plain.h"

#if defined(__x86_64__)
static const uint8_t loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}; /* dec %rdi; jnz; ret */
#else
static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0}; /* subs x0, 1; b.ne; ret */
#endif

enum { MOVED = 64 };

static char *code;

static void run_at(const char *address, int milliseconds)
{
    for (double end = plain_cpu_ms() + milliseconds; plain_cpu_ms() < end;)
        ((void (*)(long))address)(500000);
}

static void run(int milliseconds)
{
    run_at(code, milliseconds);
}

static void by_api(void)
{
    ftrace_code_load("first", code, sizeof loop);
    run(100);
    ftrace_code_load("second", code, sizeof loop);
    run(200);
    ftrace_code_unload(code);
    run(100);
}

static void in_child(void)
{
    ftrace_code_load("first", code, sizeof loop);
    if (fork() == 0) {
        run(100);
        _exit(0);
    }
    wait(NULL);
}

void *op_open_agent(void);
int op_close_agent(void *agent);
int op_write_native_code(void *agent, const char *name, uint64_t vma, const void *bytes,
                         unsigned size);
int op_unload_native_code(void *agent, uint64_t vma);

static void by_opagent(void)
{
    void *agent = op_open_agent();
    int failures = op_write_native_code(agent, "first", (uintptr_t)code, NULL, sizeof loop);
    run(100);
    failures |= op_write_native_code(agent, "second", (uintptr_t)code, loop, sizeof loop);
    run(200);
    failures |= op_unload_native_code(agent, (uintptr_t)code);
    run(100);
    failures |= op_close_agent(agent);
    if (failures || op_close_agent(NULL) != -1)
        abort();
}

static void by_vtune(void)
{
    enum { LOAD = 13, UNLOAD, UPDATE, LOAD_V2 = 21 };
    struct {
        unsigned id;
        const char *name;
        void *address;
        unsigned size;
        char rest[48];
    } first = {7, "first", code, sizeof loop, ""}, second = {8, "second", code, sizeof loop, ""};
    const char *path = getenv("INTEL_JIT_PROFILER64");
    void *collector = dlopen(path, RTLD_LAZY);
    assert(collector);
    unsigned (*initialize)(void) = dlsym(collector, "Initialize");
    unsigned (*notify)(unsigned, void *) = dlsym(collector, "NotifyEvent");
    unsigned is_well = initialize() & notify(LOAD, &first);
    run(100);
    /* The old method is unloaded late, which must leave the new one alone. */
    is_well &= notify(LOAD_V2, &second) & notify(UNLOAD, &(unsigned){7});
    run(100);
    second.name = NULL;
    is_well &= notify(UPDATE, &second);
    run(100);
    is_well &= notify(UNLOAD, &(unsigned){8});
    run(100);
    if (is_well != 1)
        abort();
}

/* Each library that links VTune's client numbers its methods from 1. */
static void by_two_vtune_clients(const char *library)
{
    enum { LOAD = 13, UNLOAD };
    struct {
        unsigned id;
        const char *name;
        void *address;
        unsigned size;
    } first = {1, "first", code, sizeof loop}, second = {1, "second", code + MOVED, sizeof loop};
    typedef unsigned notifier(unsigned, void *);
    notifier *notify = dlsym(dlopen(getenv("INTEL_JIT_PROFILER64"), RTLD_LAZY), "NotifyEvent");
    void (*relay)(notifier *, unsigned, void *) = dlsym(dlopen(library, RTLD_LAZY), "relay");
    notify(LOAD, &first);
    relay(notify, LOAD, &second);
    run(100);
    notify(UNLOAD, &first);
    run_at(code + MOVED, 200);
}

bool CAJIT_Initialize(void);
bool CAJIT_LogJITCode(const void *address, unsigned size, const wchar_t *name);
void CAJIT_CompleteJITLog(void);

static void by_codeanalyst(void)
{
    bool is_well = CAJIT_Initialize() && CAJIT_LogJITCode(code, sizeof loop, L"first");
    run(100);
    is_well &= CAJIT_LogJITCode(code, sizeof loop, L"second") && !CAJIT_LogJITCode(NULL, 1, L"f");
    CAJIT_CompleteJITLog();
    run(200);
    run_at(code + MOVED, 100);
    if (!is_well)
        abort();
}

int AMDTJitProfileInitialize(void *environment);
int AMDTJitProfileStatus(void);
int AMDTJitProfileMethodLoad(void *method);
int AMDTJitProfileMethodUnload(void *method);
int AMDTJitProfileFinalize(void);

static void by_codexl(const wchar_t *class_name)
{
    enum { DISABLED = -4, INVALID_ARGUMENT = -2, ENABLED = 2 };
    struct {
        void *address;
        unsigned size;
        const wchar_t *name, *class_name, *file;
        unsigned lines;
        void *table, *more;
    } method = {code, sizeof loop, L"first", .class_name = class_name};
    int failures = AMDTJitProfileMethodLoad(&method) != DISABLED;
    failures |= AMDTJitProfileInitialize(NULL);
    failures |= AMDTJitProfileStatus() != ENABLED;
    failures |= AMDTJitProfileMethodLoad(NULL) != INVALID_ARGUMENT;
    failures |= AMDTJitProfileMethodLoad(&method);
    run(100);
    method.name = L"second";
    failures |= AMDTJitProfileMethodLoad(&method);
    run(200);
    failures |= AMDTJitProfileMethodUnload((void *[3]){code});
    run(100);
    if (failures || AMDTJitProfileFinalize())
        abort();
}

static FILE *create(const char *format)
{
    char path[64];
    sprintf(path, format, getpid());
    puts(path);
    FILE *file = fopen(path, "w+");
    assert(file);
    return file;
}

static void by_map(void)
{
    FILE *map = create("/tmp/perf-%d.map");
    fprintf(map, "%lx %zx first\n", (long)code, sizeof loop);
    fflush(map);
    run(100);
    fprintf(map, "%p %#zx second\n", (void *)code, sizeof loop);
    fclose(map);
    run(200);
}

/* `format` takes the address. */
static void by_late_map(const char *format)
{
    run(100);
    FILE *map = create("/tmp/perf-%d.map");
    fprintf(map, format, (long)code);
    fclose(map);
}

static void put_record(FILE *dump, uint32_t type, const uint64_t fields[5], const char *name)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    size_t tail = name ? strlen(name) + 1 + sizeof loop : 8;
    uint64_t head[] = {type | (uint64_t)(56 + tail) << 32, now.tv_sec * 1000000000L + now.tv_nsec};
    fwrite(head, sizeof head, 1, dump);
    fwrite(fields, 8, 5, dump);
    if (name) {
        fwrite(name, strlen(name) + 1, 1, dump);
        fwrite(loop, sizeof loop, 1, dump);
    } else {
        fwrite(&(uint64_t){2}, 8, 1, dump); /* the index */
    }
}

static FILE *begin_dump(uint32_t magic, uint32_t pid)
{
    FILE *dump = create("dumps/jit-%d.dump");
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
        abort();
    uint32_t header[10] = {magic, 1, sizeof header, 0, 0, pid};
    fwrite(header, sizeof header, 1, dump);
    return dump;
}

/* A forked worker puts other code at its parent's address, and says so in its parent's file. */
static void by_shared_dump(void)
{
    FILE *dump = begin_dump(0x4a695444, getpid());
    uint64_t at = (uintptr_t)code;
    put_record(dump, 0, (uint64_t[]){getpid(), at, at, sizeof loop, 1}, "first");
    fflush(NULL);
    if (fork() == 0) {
        put_record(dump, 0, (uint64_t[]){getpid(), at, at, sizeof loop, 2}, "second");
        fflush(dump);
        run(200);
        _exit(0);
    }
    wait(NULL);
    run(100);
    fclose(dump);
}

/* Nothing reaches the file until the end. */
static void by_dump(uint32_t magic)
{
    FILE *dump = begin_dump(magic, 0);
    uint64_t at = (uintptr_t)code;
    put_record(dump, 0, (uint64_t[]){0, at, at, sizeof loop, 1}, "first");
    run(100);
    put_record(dump, 0, (uint64_t[]){0, at, at, sizeof loop, 2}, "second");
    run(100);
    put_record(dump, 1, (uint64_t[]){0, at + MOVED, at, at + MOVED, sizeof loop}, NULL);
    run_at(code + MOVED, 100);
    run(100);
    fclose(dump);
}

int main(int count, char **arguments)
{
    assert(count > 1);
    code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    memcpy(code + MOVED, loop, sizeof loop);
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(code, code + 4096);
    const char *route = arguments[1];
    if (strcmp(route, "api") == 0)
        by_api();
    else if (strcmp(route, "child") == 0)
        in_child();
    else if (strcmp(route, "opagent") == 0)
        by_opagent();
    else if (strcmp(route, "vtune") == 0)
        by_vtune();
    else if (strcmp(route, "codeanalyst") == 0)
        by_codeanalyst();
    else if (strcmp(route, "codexl") == 0)
        by_codexl(count > 2 ? L"\u00e9\u65e5\U0001f600\xd83d\xde00\xd800" : NULL);
    else if (strcmp(route, "two-clients") == 0)
        by_two_vtune_clients(arguments[2]);
    else if (strcmp(route, "shared-dump") == 0)
        by_shared_dump();
    else if (strcmp(route, "map") == 0)
        by_map();
    else if (strcmp(route, "late-map") == 0)
        by_late_map(arguments[2]);
    else
        by_dump(strcmp(route, "dump") == 0 ? 0x4a695444 : 0);
    return 0;
}
