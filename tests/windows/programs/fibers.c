/* Two fibers take turns from inside their own calls, and are then made again. */
#include <windows.h>

static void *scheduler;
static volatile int sink;

static void yield(void)
{
    SwitchToFiber(scheduler);
}
static void step(void)
{
    sink++;
}
static void tick(void)
{
    sink++;
}

static void WINAPI work(void *unused)
{
    for (;;) {
        step();
        yield();
    }
}

static void resume(void *fiber)
{
    SwitchToFiber(fiber);
    tick();
}

int main(void)
{
    scheduler = ConvertThreadToFiber(NULL);
    for (int round = 0; round < 3; round++) {
        void *fibers[] = {CreateFiber(0, work, NULL), CreateFiber(0, work, NULL)};
        for (int i = 0; i < 20; i++)
            resume(fibers[i % 2]);
        DeleteFiber(fibers[0]);
        DeleteFiber(fibers[1]);
    }
    return 0;
}
