/* One function sleeps, and one uses 300 ms of the processor, on a thread with a name. */
#include <windows.h>

static void sleeps(void)
{
    Sleep(300);
}

static void spins(void)
{
    FILETIME unused, kernel, user;
    do {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    } while (kernel.dwLowDateTime + user.dwLowDateTime < 3000000);
}

static DWORD WINAPI work(void *unused)
{
    HRESULT(WINAPI * set_name)
    (HANDLE, const wchar_t *) =
        (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");
    set_name(GetCurrentThread(), L"w\u00f6rker");
    sleeps();
    spins();
    return 0;
}

int main(void)
{
    return (int)WaitForSingleObject(CreateThread(NULL, 0, work, NULL, 0, NULL), INFINITE);
}
