/* What the cases use of <unistd.h>, on Windows. */
#include_next <unistd.h>
#include <windows.h>

#ifdef PTHREAD_CANCELED
#define pause() (pthread_testcancel(), Sleep(1))
#else
#define pause() Sleep(INFINITE)
#endif
#define mkdir(path, mode) (mkdir)(path)
#define closefrom(first)                      \
    for (int file = first; file < 64; file++) \
    close(file)
