/* Ids are the same for every process, so nothing has to be sought. */
#include "record/census.h"

#include <windows.h>

void census_expire(struct census *census)
{
    (void)census;
}

/* Threads and processes take their ids from one series, so a thread with its process's id stands
 * for the process. */
bool census_is_gone(struct census *census, const struct shared *shared, struct watched *thread)
{
    (void)census, (void)shared;
    DWORD pid = (DWORD)(thread->owner >> 32), tid = (DWORD)thread->owner;
    HANDLE handle = pid == tid
                        ? OpenProcess(SYNCHRONIZE, FALSE, pid)
                        : OpenThread(SYNCHRONIZE | THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid);
    if (!handle)
        return GetLastError() == ERROR_INVALID_PARAMETER;
    DWORD owner = pid == tid ? pid : GetProcessIdOfThread(handle);
    bool is_gone = (owner && owner != pid) || WaitForSingleObject(handle, 0) == WAIT_OBJECT_0;
    CloseHandle(handle);
    return is_gone;
}

void census_free(struct census *census)
{
    (void)census;
}
