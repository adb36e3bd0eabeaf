// Leaves zones in every way, and then calls after() to show which are still open.
#include <csetjmp>
#include <ftrace.h>
#include <string>

static volatile int sink;
static std::jmp_buf point;

extern "C" {

static void work()
{
    sink = sink + 1;
}
static void after()
{
    sink = sink + 1;
}
static void fail()
{
    throw 1;
}
static void jump()
{
    std::longjmp(point, 1);
}

static void passes()
{
    FTRACE_ZONE("passed");
    fail();
}

static void catches()
{
    FTRACE_ZONE("around");
    try {
        FTRACE_ZONE("inside");
        passes();
    } catch (int) {
        work();
    }
    after();
}

static void skipped()
{
    FTRACE_ZONE("jumped over");
    jump();
}

static void lands()
{
    FTRACE_ZONE("kept");
    for (volatile int i = 0; i < 3; i = i + 1) {
        if (!setjmp(point)) {
            FTRACE_ZONE("jumped from");
            skipped();
        }
        after();
    }
}

static void loops()
{
    for (int i = 0;; i++) {
        FTRACE_ZONE(("round " + std::to_string(i % 2)).c_str());
        if (i == 0)
            continue;
        if (i == 4)
            break;
        work();
    }
    after();
}

/* A VM's frame may begin in a zone and outlast it, or the other way about. */
static void overlaps()
{
    ftrace_function guest = ftrace_define("script", "a.lua", 1);
    {
        FTRACE_ZONE("first");
        ftrace_enter(guest);
    }
    work();
    FTRACE_ZONE("second");
    ftrace_exit(guest);
    after();
}
}

int main()
{
    catches();
    lands();
    loops();
    overlaps();
    after();
}
