/* Does what its first argument says, for the tests of the recorder. */
#include <ftrace.h>
#include <process.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

static volatile int sink;

__attribute__((noinline)) static void leaf(void)
{
    sink++;
}

static inline void inlined(void)
{
    for (int i = 0; i < 40; i++)
        sink = sink * 31 + i;
}

__attribute__((noinline)) static void repeat(int times)
{
    for (int i = 0; i < times; i++)
        leaf();
}

static DWORD WINAPI worker(void *unused)
{
    repeat(20000);
    return unused != NULL;
}

static void threads(void)
{
    for (int round = 0; round < 10; round++) {
        HANDLE all[4];
        for (size_t i = 0; i < ARRAYSIZE(all); i++)
            all[i] = CreateThread(NULL, 0, worker, NULL, 0, NULL);
        WaitForMultipleObjects(ARRAYSIZE(all), all, TRUE, INFINITE);
    }
}

static void regions(void)
{
    for (int i = 0; i < 3; i++) {
        repeat(100);
        ftrace_start();
        repeat(7);
        ftrace_stop();
    }
}

static void snapshots(void)
{
    repeat(1000000);
    printf("%d", ftrace_snapshot("sn\u00e4p.ftrace"));
    printf(" %d", ftrace_snapshot("absent/snap.ftrace"));
    printf(" %d\n", ftrace_snapshot("trace.ftrace"));
}

/* Ends its recorder, whose pid begins FTRACE_SESSION, and then fills more than its chunks. */
static void orphaned(void)
{
    HANDLE recorder =
        OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, atoi(getenv("FTRACE_SESSION")));
    TerminateProcess(recorder, 77);
    WaitForSingleObject(recorder, INFINITE);
    repeat(1000000);
    puts("ran on");
}

/* The child begins its work only once its parent has ended. */
static void leave_child(const char *program)
{
    char pid[16];
    _spawnl(_P_NOWAIT, program, "prog", "late", _ultoa(GetCurrentProcessId(), pid, 10), NULL);
}

static void late(const char *parent)
{
    WaitForSingleObject(OpenProcess(SYNCHRONIZE, FALSE, atoi(parent)), INFINITE);
    repeat(5);
}

static void stall(void)
{
    Sleep(100);
}

static void crash(void)
{
    *(volatile int *)(size_t)sink = 0;
}

int main(int count, char **words)
{
    const char *what = count > 1 ? words[1] : "";
    if (strcmp(what, "threads") == 0)
        threads();
    else if (strcmp(what, "regions") == 0)
        regions();
    else if (strcmp(what, "snapshots") == 0)
        snapshots();
    else if (strcmp(what, "orphaned") == 0)
        orphaned();
    else if (strcmp(what, "leave") == 0)
        leave_child(words[0]);
    else if (strcmp(what, "late") == 0)
        late(words[2]);
    else if (strcmp(what, "stall") == 0)
        stall();
    else if (strcmp(what, "crash") == 0)
        crash();
    else if (strcmp(what, "hot") == 0)
        for (int i = 0; i < 5000000; i++)
            inlined();
    else
        for (int i = 1; i < count; i++)
            printf("[%s]", words[i]);
    return strcmp(what, "fail") == 0 ? 42 : 0;
}
