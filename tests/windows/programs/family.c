/* Runs itself twice, then exits while a thread is still making calls. */
#include <process.h>
#include <windows.h>

static volatile LONG spins;

static void in_child(void)
{
    spins++;
}
static void spin(void)
{
    spins++;
}

static DWORD WINAPI never_ends(void *unused)
{
    for (;;)
        spin();
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        in_child();
        return 0;
    }
    for (int i = 0; i < 2; i++)
        if (_spawnl(_P_WAIT, argv[0], "prog", "child", NULL) != 0)
            return 1;
    CreateThread(NULL, 0, never_ends, NULL, 0, NULL);
    while (spins < 1000)
        Sleep(0);
    return 0;
}
