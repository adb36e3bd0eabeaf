// Spends about 40 ms beneath each of several stacks that are hard to follow.
#include <csignal>
#include <cstdlib>
#include <ctime>

static volatile unsigned sink;

#define INLINE inline __attribute__((always_inline))
#define OUTLINE __attribute__((noinline))

static INLINE void spin(int steps)
{
    for (int i = 0; i < steps; i++)
        sink = sink * sink + 1; // hot
}

static OUTLINE bool has_time()
{
    static clock_t end;
    if (!end)
        end = clock() + CLOCKS_PER_SEC / 25;
    else if (clock() > end)
        end = 0;
    return end != 0;
}

static INLINE void burn()
{
    while (has_time())
        spin(100000);
}

static INLINE void unlikely_case()
{
    burn();
}

static INLINE void last_case()
{
    burn();
}

[[noreturn]] static OUTLINE void give_up()
{
    abort();
}

static INLINE void check(int code)
{
    if (code > 100)
        give_up();
}

static OUTLINE void interpret(int code)
{
    check(code);
    switch (code) {
    case 0:
        if (__builtin_expect(sink != 12345, 0))
            unlikely_case();
        break;
    case 1:
        check((int)sink);
        break;
    case 2:
        sink = 7;
        break;
    case 3:
        sink = sink / 3;
        break;
    case 4:
        last_case();
        break;
    case 5:
        sink = sink << 5;
        break;
    default:
        give_up();
    }
    sink = sink + 1;
}

static int compare(const void *, const void *)
{
    burn();
    return 0;
}

static void handle(int)
{
    burn();
}

template <class Work> static INLINE void apply(Work work)
{
    work();
}

static OUTLINE void descend(int depth, size_t bytes)
{
    *(volatile char *)__builtin_alloca(bytes) = 0;
    if (depth)
        descend(depth - 1, bytes);
    else
        burn();
    sink = sink + 1;
}

static OUTLINE void hoard(size_t bytes)
{
    *(volatile char *)__builtin_alloca(bytes) = 0;
    burn();
}

static OUTLINE void read_clock()
{
    timespec now;
    while (has_time())
        for (int i = 0; i < 10000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(int count, char **)
{
    interpret(count - 1);
    interpret(count + 3);
    char pair[2] = {};
    qsort(pair, 2, 1, compare);
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    apply([] { burn(); });
    descend(count + 1, (size_t)count);
    hoard((size_t)count << 20);
    read_clock();
}
