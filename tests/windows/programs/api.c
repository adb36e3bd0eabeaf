/* Regions, guest frames and counts, in a program that links the runtime. */
#include <ftrace.h>
#include <stdio.h>
#include <windows.h>

static volatile int sink;

static void before(void)
{
    sink++;
}
static void inside(void)
{
    sink++;
}
static void counted(void)
{
    sink++;
}
static void unused(void)
{
    sink++;
}

static DWORD WINAPI count_in_thread(void *times)
{
    for (size_t i = 0; i < (size_t)times; i++)
        counted();
    return 0;
}

static void run_guest(void)
{
    static int coroutine;
    ftrace_function outer = ftrace_define("outer", "script.lua", 1);
    ftrace_function inner = ftrace_define("inner", "script.lua", 5);
    ftrace_function other = ftrace_define("other", "script.lua", 9);
    ftrace_enter(outer);
    ftrace_mark mark = ftrace_save();
    ftrace_enter(inner);
    ftrace_restore(mark);
    ftrace_switch(&coroutine);
    ftrace_enter(other);
    ftrace_exit(other);
    ftrace_switch(NULL);
    ftrace_enter(inner);
    ftrace_exit(inner);
    ftrace_exit(outer);
}

int main(int argc, char **argv)
{
    before();
    SetLastError(1234);
    FTRACE_PROFILE {
        inside();
        inside();
        run_guest();
    }
    before();
    if (GetLastError() != 1234)
        unused();

    ftrace_count_begin();
    WaitForSingleObject(CreateThread(NULL, 0, count_in_thread, (void *)500, 0, NULL), INFINITE);
    counted();
    ftrace_count_end();
    counted();
    printf("%d %d %d\n", (int)ftrace_calls("counted"), (int)ftrace_calls("unused"),
           (int)ftrace_calls("absent"));
    FTRACE_ASSERT_CALLS(argv[argc - 1], 501);
    return 0;
}
