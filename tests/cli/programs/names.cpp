// Functions that are hard to name. It prints what ftrace_calls() says of each argument.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ftrace.h>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#define TIMES(n, call)          \
    for (int i = 0; i < n; i++) \
    (void)(call)

namespace app
{
void over(int) {}
void over(const std::string &) {}
void over(const std::vector<std::string> &, std::size_t) {}
void over(const std::map<int, std::string> *, std::uint8_t) {}
void over(void (*)(const char *), unsigned long long) {}
void over(std::tuple<int, int>) {}

template <class T> T twice(const T &x)
{
    return x + x;
}
template <std::size_t N> void sized() {}
template <class T> void (*handler(T))(int)
{
    return nullptr;
}
template <class T> auto plus(T a) -> decltype(a + a)
{
    return a + a;
}

template <class T> struct Box {
    Box() {}
    Box(const Box &) {}
    ~Box() {}
    void get() const {}
    void get() {}
    void peek() const {}
    bool operator<(const Box &) const { return true; }
    const Box *operator->() const { return this; }
    void operator()(int) {}
    void operator[](int) {}
    operator const char *() const { return ""; }
};

inline namespace v2
{
void versioned() {}
} // namespace v2
namespace
{
void hidden() {}
} // namespace
namespace detail
{
void shared() {}
void inner() {}
} // namespace detail
namespace other
{
void inner() {}
} // namespace other

void run(int n)
{
    auto hot = [](int x) { return x + 1; };
    auto generic = [](auto x) { return x + 2; };
    TIMES(21, hot(n));
    TIMES(10, generic(n));
    TIMES(12, generic(1.0 * n));
    for (int i = 0; i < 23; i++)
        [](long) {}(n); // unheld
}
} // namespace app

void shared() {}

static void call_all()
{
    using namespace app;
    over(1);
    TIMES(2, over(std::string()));
    TIMES(3, over(std::vector<std::string>(), 0));
    TIMES(4, over(static_cast<std::map<int, std::string> *>(nullptr), 0));
    TIMES(5, over(static_cast<void (*)(const char *)>(nullptr), 0));
    TIMES(6, over(std::make_tuple(1, 2)));
    TIMES(7, twice(1));
    TIMES(8, twice(std::string()));
    TIMES(9, sized<3>());
    TIMES(10, handler(1));
    TIMES(11, plus(1));
    Box<int> box;
    Box<char> other_box;
    const Box<int> copy(box); // NOLINT(performance-unnecessary-copy-initialization)
    TIMES(12, box.get());
    TIMES(13, copy.get());
    TIMES(14, other_box.get());
    TIMES(15, box->peek());
    TIMES(16, box < copy);
    TIMES(17, box(1));
    TIMES(18, box[1]);
    TIMES(19, static_cast<const char *>(box));
    TIMES(24, versioned());
    TIMES(25, hidden());
    TIMES(26, detail::shared());
    TIMES(27, shared());
    TIMES(28, detail::inner());
    run(1);
}

int main(int argc, char **argv)
{
    ftrace_count_begin();
    call_all();
    ftrace_count_end();
    for (int i = 1; i < argc; i++)
        std::printf("%lld\n", static_cast<long long>(ftrace_calls(argv[i])));
}
