/* Calls guarded.c properly, and then where it has no landing pad. Exits 0 if that is stopped. */
#include <signal.h>
#include <unistd.h>

int guarded(int value);
void lacks_a_pad(void);

static void stopped(int number)
{
    _exit(number != SIGILL);
}

int main(void)
{
    if (guarded(21) != 42)
        return 2;
    signal(SIGILL, stopped);
    lacks_a_pad();
    return 1;
}
