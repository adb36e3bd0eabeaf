// Prints what ftrace_calls_mismatch() or ftrace_calls() says of each name given.
#include <cstdio>
#include <ftrace.h>
#include <thread>

extern "C" int library_work(int times);

namespace shapes
{
int area(int side)
{
    return side * side;
}
double area(double radius)
{
    return 3 * radius * radius;
}
} // namespace shapes

static int helper(int x)
{
    return x + 1;
}
static inline int discarded(int x)
{
    return x * 2;
}
[[maybe_unused]] static void never_called() {}

static void busy()
{
    for (int i = 0; i < 100000; i++)
        discarded(i);
}

int main(int argc, char **argv)
{
    std::printf("%lld\n", static_cast<long long>(ftrace_calls("busy")));
    ftrace_count_begin();
    busy();
    ftrace_count_begin();
    std::thread threads[] = {std::thread(busy), std::thread(busy), std::thread(busy)};
    for (std::thread &thread : threads)
        thread.join();
    int sum = helper(shapes::area(2)) + library_work(5);
    ftrace_count_end();
    busy();
    for (int i = 1; i < argc; i++) {
        long long calls = ftrace_calls(argv[i]);
        std::printf("%lld %s\n", calls, calls < 0 ? ftrace_calls_mismatch(argv[i], 0) : "");
    }
    return sum != 10;
}
