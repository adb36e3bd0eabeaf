/* pause(), on Windows. */
#include_next <unistd.h>
#include <windows.h>

#define pause() Sleep(INFINITE)
