"""Writes a random C++ program that keeps its own shadow stack and prints each change to it.

Its functions call one another, recurse, set and take jumps, throw and catch, on several threads.
The shadow is kept by plain statements, with no destructors, so it knows nothing of how ftrace does.
"""

import random

PRELUDE = r"""
#include <csetjmp>
#include <cstdio>
#include <pthread.h>
#include <string>
#include <unistd.h>
#include <vector>
#define PLAIN __attribute__((no_instrument_function))

struct Handler { std::jmp_buf *jump; Handler *outer; };
struct Shadow {
    std::vector<int> stack; std::string log; Handler *handler; unsigned state; int fuel;
};
static thread_local Shadow *shadow;

PLAIN static unsigned roll(unsigned sides)
{
    shadow->state = shadow->state * 1664525 + 1013904223;
    return (shadow->state >> 16) %% sides;
}
PLAIN static void enter(int id)
{
    shadow->stack.push_back(id);
    shadow->log += " +f" + std::to_string(id);
}
PLAIN static void unwind(size_t depth)
{
    for (; shadow->stack.size() > depth; shadow->stack.pop_back())
        shadow->log += " -f" + std::to_string(shadow->stack.back());
}
PLAIN static bool may_call() { return shadow->stack.size() < 30 && shadow->fuel-- > 0; }
PLAIN static void raise_error()
{
    if (shadow->handler && shadow->handler->jump)
        std::longjmp(*shadow->handler->jump, 1);
    if (shadow->handler)
        throw 1;
}
%s
PLAIN static void *work(void *seed)
{
    Shadow own{{}, "", nullptr, (unsigned)(size_t)seed, 1500};
    shadow = &own;
    while (own.fuel-- > 0)
        functions[roll(sizeof functions / sizeof *functions)]();
    std::printf("%%d%%s\n", gettid(), own.log.c_str());
    return nullptr;
}
PLAIN int main()
{
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&threads[i], nullptr, work, (void *)(i + %d));
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}
"""

RECOVER = "shadow->handler = handler.outer; unwind(depth);"


def _statement(rng, count, nesting):
    def block():
        return " ".join(_statement(rng, count, nesting + 1) for _ in range(rng.randint(1, 2)))

    nested = ["try", "setjmp", "loop"] if nesting < 2 else []
    kind = rng.choice(["call"] * 4 + ["pointer", "raise", "return"] + nested)
    if kind == "call":
        return f"if (may_call()) f{rng.randrange(count)}();"
    if kind == "pointer":
        return f"if (may_call()) functions[roll({count})]();"
    if kind == "raise":
        return "if (!roll(3)) raise_error();"
    if kind == "return":
        return "if (shadow->handler == outermost && !roll(4)) return unwind(depth - 1);"
    if kind == "loop":
        return f"for (volatile int i = 0; i < 2; i = i + 1) {{ {block()} }}"
    if kind == "try":
        return (f"{{ Handler handler{{nullptr, shadow->handler}}; shadow->handler = &handler; "
                f"try {{ {block()} {RECOVER} }} catch (int) {{ {RECOVER} {block()} }} }}")
    return (f"{{ std::jmp_buf jump; Handler handler{{&jump, shadow->handler}}; "
            f"shadow->handler = &handler; if (!setjmp(jump)) {{ {block()} {RECOVER} }} "
            f"else {{ {RECOVER} {block()} }} }}")


def program(seed, count=10):
    rng = random.Random(seed)
    names = [f"f{i}" for i in range(count)]
    text = "".join(f'extern "C" void {name}();\n' for name in names)
    text += f"static void (*const functions[])() = {{{', '.join(names)}}};\n"
    for i, name in enumerate(names):
        body = "\n    ".join(_statement(rng, count, 0) for _ in range(rng.randint(0, 4)))
        text += (f'extern "C" {rng.choice(["", "inline", "__attribute__((noinline))"])} '
                 f"void {name}()\n{{\n    enter({i});\n"
                 f"    const size_t depth = shadow->stack.size();\n"
                 f"    Handler *const outermost = shadow->handler;\n    {body}\n"
                 f"    unwind(depth - 1);\n}}\n")
    return PRELUDE % (text, seed)
