// Spends known CPU times: in a DLL, on a second thread, in generated code,
// and in a child. It sleeps too. Each function runs until its thread has had that much user time.
#include <process.h>
#include <string.h>
#include <windows.h>

extern "C" void in_library(int rounds);
static volatile unsigned sink;

#define UNTRACED __attribute__((no_instrument_function))
#define FOR_MS(ms) for (ULONGLONG end = user_ms() + (ms); user_ms() < end;)

UNTRACED static ULONGLONG user_ms()
{
    FILETIME created, exited, kernel, user;
    GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user);
    return user.dwLowDateTime / 10000;
}

namespace work
{
UNTRACED __attribute__((noinline)) void untraced(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = sink * 31 + i;
}
} // namespace work

__attribute__((noinline)) static void calls_library()
{
    FOR_MS(400)
    in_library(1000000);
}

__attribute__((noinline)) static DWORD WINAPI on_thread(void *)
{
    FOR_MS(200)
    work::untraced(1000000);
    return 0;
}

__attribute__((noinline)) static void calls_generated()
{
    /* mov $4000000, %eax; 1: dec %eax; jnz 1b; ret */
    static const char loop[] = "\xb8\x00\x09\x3d\x00\xff\xc8\x75\xfc\xc3";
    void *code = VirtualAlloc(nullptr, sizeof loop, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    memcpy(code, loop, sizeof loop);
    auto name = GetProcAddress(LoadLibraryA("CAJitNtfyLib.dll"), "CAJIT_LogJITCode");
    ((bool (*)(void *, unsigned, const wchar_t *))(void *)name)(code, sizeof loop, L"generated");
    FOR_MS(200)
    ((void (*)())code)();
}

__attribute__((noinline)) static void in_child()
{
    FOR_MS(200)
    work::untraced(1000000);
}

int main(int count, char **words)
{
    if (count > 1) {
        in_child();
        return 0;
    }
    calls_library();
    WaitForSingleObject(CreateThread(nullptr, 0, on_thread, nullptr, 0, nullptr), INFINITE);
    calls_generated();
    Sleep(300);
    return (int)_spawnl(_P_WAIT, words[0], "busy", "child", nullptr);
}
