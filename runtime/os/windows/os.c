/* Memory, threads and the process, on Windows. */
#include <string.h>

#include "internal.h"
#include "runtime.h"
#include "thread.h"

static const char *program_path = "";
static HRESULT(WINAPI *get_thread_description)(HANDLE thread, wchar_t **name);
static BOOLEAN(WINAPI *is_shutting_down)(void);

static void *find_function(const wchar_t *library, const char *name)
{
    HMODULE image = GetModuleHandleW(library);
    return image ? (void *)GetProcAddress(image, name) : NULL;
}

/* Looks up all that needs the loader's lock, which must not be awaited under ours. */
static void system_init(void)
{
    program_path = image_path(NULL);
    get_thread_description = find_function(L"kernelbase.dll", "GetThreadDescription");
    is_shutting_down = find_function(L"ntdll.dll", "RtlDllShutdownInProgress");
}

/* There is no fork, and DllMain() hears of every thread's end. */
void os_init(const struct os_callbacks *callbacks)
{
    (void)callbacks;
}

void os_hold_signals(void) {}

void os_release_signals(void) {}

void os_watch_thread_exit(void) {}

void *os_allocate(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void *os_allocate_wiped_on_fork(size_t size)
{
    return os_allocate(size);
}

void os_free(void *memory, size_t size)
{
    (void)size;
    VirtualFree(memory, 0, MEM_RELEASE);
}

/* A view of a file cannot be replaced in one step, so it stays. */
void os_blank(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

void os_block_interruptions(struct os_interruptions *saved)
{
    saved->last_error = GetLastError();
}

void os_restore_interruptions(const struct os_interruptions *saved)
{
    SetLastError(saved->last_error);
}

void os_pause(unsigned tries)
{
    /* ExitProcess() kills the other threads wherever they are, and then runs DLLs' destructors. */
    if (is_shutting_down && is_shutting_down())
        process_unlock();
    else
        Sleep(tries >= 64);
}

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}

uint32_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

bool os_thread_is_gone(uint32_t pid, uint32_t tid)
{
    (void)pid;
    HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, tid);
    if (!thread)
        return GetLastError() == ERROR_INVALID_PARAMETER;
    bool is_gone = WaitForSingleObject(thread, 0) == WAIT_OBJECT_0;
    CloseHandle(thread);
    return is_gone;
}

bool os_is_alone(void)
{
    return false;
}

void os_thread_name(char *name, size_t size)
{
    wchar_t *wide;
    if (!get_thread_description || FAILED(get_thread_description(GetCurrentThread(), &wide)))
        return;
    for (size_t length = wcsnlen(wide, size - 1);; length--) {
        wide[length] = 0;
        if (to_utf8(wide, name, size) || !length)
            break;
    }
    LocalFree(wide);
}

const char *os_program_path(void)
{
    return program_path;
}

bool os_may_write_files(void)
{
    return true;
}

/* Each name has a buffer of its own, since a caller may hold several values. */
const char *os_setting(const char *name)
{
    static struct setting {
        const char *name;
        char value[PATH_LIMIT];
    } settings[8];
    struct setting *setting = settings, *last = &settings[sizeof settings / sizeof *settings - 1];
    while (setting < last && setting->name && strcmp(setting->name, name) != 0)
        setting++;
    setting->name = name;

    static wchar_t wide_name[64], value[PATH_LIMIT];
    to_utf16(name, wide_name, ARRAYSIZE(wide_name));
    DWORD length = GetEnvironmentVariableW(wide_name, value, PATH_LIMIT);
    /* The recorder sets FTRACE_OUTPUT to this, only to have modules load the runtime. */
    if (!length || (length < PATH_LIMIT && wcscmp(value, L"NUL") == 0))
        return NULL;
    if (length < PATH_LIMIT && to_utf8(value, setting->value, PATH_LIMIT))
        return setting->value;
    os_complain("ftrace: ");
    os_complain(name);
    os_complain(" is too long. Shorten it.\n");
    return NULL;
}

void os_complain(const char *text)
{
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
}

bool os_absolute_path(const char *path, char *absolute, size_t size)
{
    wchar_t given[PATH_LIMIT], full[PATH_LIMIT];
    DWORD length =
        to_utf16(path, given, PATH_LIMIT) ? GetFullPathNameW(given, PATH_LIMIT, full, NULL) : 0;
    return length && length < PATH_LIMIT && to_utf8(full, absolute, size);
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused)
{
    (void)unused;
    if (reason == DLL_PROCESS_ATTACH) {
        /* Sites and imports will lead here for as long as the process lives. */
        DWORD pin = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
        if (!slots_init() || !GetModuleHandleExW(pin, (const wchar_t *)self, &self))
            return FALSE;
        system_init();
        images_register();
    } else if (reason == DLL_THREAD_DETACH) {
        runtime_thread_exits();
    } else if (reason == DLL_PROCESS_DETACH) {
        runtime_process_exits();
    }
    return TRUE;
}
