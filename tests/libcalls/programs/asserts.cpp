#include <ftrace.h>

#include <cstdio>
#include <cstdlib>

void *volatile kept;

__attribute__((noinline)) static void parse()
{
    kept = std::malloc(8);
    std::free(kept);
}

__attribute__((noinline)) static void tidy()
{
    kept = new int;
    delete static_cast<int *>(kept);
}

int main()
{
    parse();
    ftrace_count_begin_with_callers();
    parse();
    parse();
    tidy();
    ftrace_count_end();
    FTRACE_ASSERT_CALLS("malloc", 2);
    FTRACE_ASSERT_CALLS("parse -> malloc", 2);
    FTRACE_ASSERT_CALLS("tidy -> malloc", 0);
    FTRACE_ASSERT_CALLS("operator new", 1);
    std::puts(ftrace_calls_mismatch("free", 3));
    return 0;
}
