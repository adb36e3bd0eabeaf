// Functions of which the compiler makes several variants, or none, or which it names its own way.
#define DEFINE(name)  \
    static int name() \
    {                 \
        return 1;     \
    }

static volatile int seen;

struct Base {
    Base() { seen = 1; }
    virtual ~Base() { seen = 2; }
    virtual int value() { return 1; }
};
struct Other {
    virtual ~Other() = default;
    virtual int other() = 0;
};
struct Empty : Base {
    ~Empty() override {}
};
struct Both : Base, Other {
    int other() override { return 2; }
};
struct Shared : virtual Base {
    Shared() : Shared(1) {}
    explicit Shared(int) {}
    ~Shared() override { seen = 3; }
};
struct Last : Shared {
};
struct Guarded : virtual Base {
    ~Guarded() override
    try {
        seen = 4;
    } catch (...) {
        return;
    }
};
struct Chain {
    explicit Chain(int depth) : next(depth ? new Chain(depth - 1) : nullptr) {}
    ~Chain() { delete next; }
    Chain *next;
};

namespace
{
template <class Function> int twice(Function function)
{
    return function(1) + function(2);
}
} // namespace

extern "C" {
static int plain()
{
    return 0;
}
}

int labelled() asm("another_name");
int labelled()
{
    return 0;
}

DEFINE(from_macro)

int main()
{
    Base *base = new Empty;
    delete base;
    Other *volatile other = new Both;
    int sum = other->other();
    delete other;
    {
        Shared shared;
        Last last;
        Guarded guarded;
        Chain chain(2);
    }
    sum += twice([](int x) { return x; });
    int (*volatile pointer)(long) = [](long x) { return int(x); };
    sum += pointer(4) + twice([&](auto x) { return x + plain(); });
    return sum + labelled() + from_macro() != 13;
}
