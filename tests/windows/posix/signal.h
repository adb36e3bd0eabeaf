/* raise(SIGKILL), on Windows. */
#include_next <signal.h>
#include <windows.h>

#define raise(signal) TerminateProcess(GetCurrentProcess(), 9)
