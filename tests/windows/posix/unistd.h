/* What the cases use of <unistd.h>, on Windows. */
#include_next <unistd.h>
#include <windows.h>

#ifdef PTHREAD_CANCELED
#define pause() (pthread_testcancel(), Sleep(1))
/* winpthreads runs cleanup handlers only when a thread is cancelled. */
#define pthread_exit(result)                                                        \
    do {                                                                            \
        for (_pthread_cleanup *next = *pthread_getclean(); next; next = next->next) \
            next->func(next->arg);                                                  \
        (pthread_exit)(result);                                                     \
    } while (0)
#else
#define pause() Sleep(INFINITE)
#endif
#define mkdir(path, mode) (mkdir)(path)
#define closefrom(first)                      \
    for (int file = first; file < 64; file++) \
    close(file)
