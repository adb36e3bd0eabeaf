#include "record/vitals.h"

#include "record/crash_windows.h"

static uint64_t ns_of(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

/* Windows does not say cheaply whether a thread is running, so only its clock shows that. */
bool vitals_of_thread(const struct shared *shared, uint32_t pid, uint32_t tid, const char *name,
                      struct thread_vitals *vitals)
{
    (void)shared, (void)name;
    HANDLE thread = OpenThread(SYNCHRONIZE | THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    if (!thread)
        return false;
    FILETIME created, exited, kernel, user;
    bool is_known = GetProcessIdOfThread(thread) == pid &&
                    GetThreadTimes(thread, &created, &exited, &kernel, &user);
    if (is_known) {
        bool has_ended = WaitForSingleObject(thread, 0) == WAIT_OBJECT_0;
        *vitals = (struct thread_vitals){
            .cpu_ns = ns_of(kernel) + ns_of(user), .has_left = has_ended, .has_ended = has_ended};
    }
    CloseHandle(thread);
    return is_known;
}

process_handle vitals_open(uint32_t pid)
{
    return (process_handle)OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
}

bool vitals_has_ended(process_handle handle)
{
    return WaitForSingleObject((HANDLE)handle, 0) == WAIT_OBJECT_0;
}

bool vitals_status(process_handle handle, uint32_t pid, int *status)
{
    (void)pid;
    DWORD code;
    if (!GetExitCodeProcess((HANDLE)handle, &code))
        return false;
    *status = crash_status(code);
    return true;
}

void vitals_close(process_handle handle)
{
    if (handle)
        CloseHandle((HANDLE)handle);
}

bool vitals_is_crash(int status)
{
    return status < 0 && status != -CRASH_INTERRUPT;
}
