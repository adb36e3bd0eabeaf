// Every kind of value that C++ adds. test_kinds.py lists what each call must show.
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace
{

enum class Op : unsigned char { load, store = 200 };

struct Base {
    explicit Base(int seed) : seed(seed) {}
    int seed;
};

struct Shape : virtual Base {
    Shape(int sides, const char *name) : Base(sides), name(name) {}
    std::string describe(int times) const { return name + std::to_string(times); }
    static Op flip(Op op) { return op == Op::load ? Op::store : Op::load; }
    std::string name;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): a copy is what is tested
std::string owned(std::string copy, const std::string &shared, std::string &&moved)
{
    return copy + shared.substr(0, 2) + moved;
}

std::string_view viewed(std::string_view view, const std::string_view &shared, int after)
{
    return view.substr(shared.size() + static_cast<size_t>(after));
}

int &references(const int &number, double &real, const Op &op, const char *const &text, int &out)
{
    out = number + static_cast<int>(real) + static_cast<int>(op) + *text;
    return out;
}

template <class... Rest> size_t pack(Rest &&...rest)
{
    return sizeof...(rest);
}

int declared(int other_name, int);
int declared(int right_name, int) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    return right_name;
}

int thrower(int code)
{
    if (code)
        throw std::runtime_error("no result");
    return code;
}

} // namespace

int main()
{
    std::string text = owned("short", std::string(300, 'x'), std::string("a\0b", 3));
    text += viewed(std::string_view("whole text", 5), {}, 2);
    double real = 2.5;
    int out = 1, factor = 3;
    references(-4, real, Op::store, "by reference", out);
    auto scale = [factor](long by) { return by * factor; };
    auto generic = [](auto any) { return any; };
    text += Shape(4, "square").describe(2);
    out += static_cast<int>(Shape::flip(Op::load)) + declared(1, 2) + generic(true);
    out += static_cast<int>(scale(5) + static_cast<long>(pack(1, "two", 3.0)));
    try {
        thrower(7);
    } catch (const std::runtime_error &) {
        thrower(0);
    }
    std::printf("%zu %d\n", text.size(), out);
}
