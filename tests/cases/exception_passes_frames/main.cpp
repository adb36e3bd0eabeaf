// An exception passes frames that have nothing to clean up, and lands where the function's name or
// the stack pointer alone would mislead.
#define NOT_INLINED __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
#define UNTRACED __attribute__((no_instrument_function))

static volatile int armed = 1, sink;

extern "C" {
void library_cleanup(void (*body)(), void (*cleanup)());

NOT_INLINED void fail()
{
    if (armed)
        throw 1;
}
void caught() {}
void cleaned() {}
void after() {}

NOT_INLINED void many(long, long, long, long, long, long, long, long, long last)
{
    sink = static_cast<int>(last);
}

// The second frame of five catches. Its call before that has arguments on the stack.
NOT_INLINED void recurse(int depth)
{
    many(sink, sink, sink, sink, sink, sink, sink, sink, sink);
    if (depth == 2) {
        try {
            recurse(depth + 1);
        } catch (int) {
            caught();
        }
    } else if (depth == 5) {
        fail();
    } else {
        recurse(depth + 1);
    }
    after();
}

// Two frames of this share a stack pointer, and the outer one catches.
static inline void attempt(void (*body)(), bool catches)
{
    if (!catches) {
        body();
        return;
    }
    try {
        body();
    } catch (int) {
        caught();
    }
}

static inline void inner()
{
    attempt(fail, false);
}

static INLINED void inlined_thrower()
{
    fail();
}

NOT_INLINED UNTRACED void untraced_cleanup()
{
    struct Guard {
        UNTRACED ~Guard() { cleaned(); }
    } guard;
    inlined_thrower();
}

void through_untraced()
{
    untraced_cleanup();
}

void through_library()
{
    library_cleanup(fail, cleaned);
}
}

int main()
{
    recurse(1);
    attempt(inner, true);
    attempt(through_untraced, true);
    attempt(through_library, true);
    after();
}
