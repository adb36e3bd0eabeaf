// Prints what ftrace::Counter and the assertions say, a line for each question.
#include <csetjmp>
#include <iostream>
#include <thread>

#define FTRACE_FAIL(message) std::cout << (message) << '\n'
#include <ftrace.hpp>

static volatile bool throws = true;

static void leaf() {}
static void thrower()
{
    leaf();
    if (throws)
        throw 1;
}
static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        thrower();
}
static void catcher()
{
    try {
        descend(2);
    } catch (int) {
        leaf();
    }
    leaf();
}
static void busy()
{
    for (int i = 0; i < 20000; i++)
        leaf();
}

static std::jmp_buf buffer;
static void jumper()
{
    std::longjmp(buffer, 1);
}
static void lander()
{
    if (!setjmp(buffer))
        jumper();
    leaf();
}

__attribute__((no_instrument_function)) static void ask(const ftrace::Counter &counter,
                                                        const char *name)
{
    try {
        std::cout << counter.calls(name) << '\n';
    } catch (const std::logic_error &error) {
        std::cout << error.what() << '\n';
    }
}

int main()
{
    {
        ftrace::Counter counter;
        busy();
        counter.restart();
        catcher();
        std::thread threads[] = {std::thread(busy), std::thread(busy)};
        for (std::thread &thread : threads)
            thread.join();
        counter.stop();
        busy();
        for (const char *name : {"leaf", "catcher -> leaf", "descend->descend", "busy -> thrower",
                                 "main -> catcher", "laef", "busy -> laef"})
            ask(counter, name);
        FTRACE_ASSERT_CALLS_AT_MOST("descend", 3);
        FTRACE_ASSERT_CALLS_AT_LEAST("descend", 3);
        FTRACE_ASSERT_CALLS_BETWEEN("descend", 3, 3);
        FTRACE_ASSERT_CALLS_FROM("thrower", "leaf", 1);
        FTRACE_ASSERT_CALLS_AT_MOST("descend", 2);
        FTRACE_ASSERT_CALLS_AT_LEAST("descend", 4);
        FTRACE_ASSERT_CALLS_BETWEEN("descend", 0, 2);
        FTRACE_ASSERT_CALLS_FROM("descend", "thrower", 0);
        FTRACE_ASSERT_CALLS_AT_MOST("zzz", 3);
    }
    FTRACE_ASSERT_CALLS("descend", 3);

    ftrace::Counter outer;
    lander();
    ask(outer, "leaf");
    ask(outer, "lander -> leaf");
    ftrace_count_begin();
    ask(outer, "leaf");
    FTRACE_ASSERT_CALLS_FROM("busy", "leaf", 0);
}
