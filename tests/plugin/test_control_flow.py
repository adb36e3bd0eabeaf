"""Sites for the ways in and out of a function that the compiler knows about."""

from . import COMPILERS, GCCS, PluginCase, for_each

LEVELS = ["-O0", "-O2"]

COROUTINES = """
#include <coroutine>
struct Task {
    struct promise_type {
        using Handle = std::coroutine_handle<promise_type>;
        Task get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};
std::coroutine_handle<> players[2];
struct Pass {
    int to;
    bool await_ready() { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<>) { return players[to]; }
    void await_resume() {}
};
void hit() {}
Task play(int other) { for (int i = 0; i < 50000; i++) { hit(); co_await Pass{other}; } }
int main()
{
    players[0] = play(1).handle;
    players[1] = play(0).handle;
    players[0].resume();
    players[0].destroy();
    players[1].destroy();
}
"""


class Unwinding(PluginCase):
    @for_each(COMPILERS, LEVELS)
    def test_exception_closes_c_frames_before_destructors_run(self):
        self.write("c.c", "void through(void (*f)(void)) { f(); __asm__ volatile(\"\"); }")
        self.build(self.level, "-c", "c.c", cc=self.cc, output="c.o")
        self.trace("""extern "C" { void through(void (*)()); void fail() { throw 1; }
                                   void cleaned() {} void caught() {} }
            struct Guard { ~Guard() { cleaned(); } };
            extern "C" void middle() { Guard guard; through(fail); }
            int main() { try { through(middle); } catch (int) { caught(); } }""",
                   "c.o", name="main.cpp")
        edges = self.edges()
        self.assertEqual((edges["middle>Guard::~Guard()"], edges["main>caught"]), (1, 1))

    @for_each(COMPILERS, LEVELS)
    def test_exception_exits_frames_on_its_way_to_an_untraced_catcher(self):
        self.trace("""extern "C" { void fail(int n) { if (!n) throw 1; fail(n - 1); }
                                   void after() {} }
            __attribute__((no_instrument_function)) void guard() { try { fail(3); } catch (int) {} }
            int main() { guard(); after(); }""", name="main.cpp")
        self.assertEqual(self.edges(), {"main>fail": 1, "fail>fail": 3, "main>after": 1})

    @for_each(COMPILERS, LEVELS)
    def test_a_function_gets_no_exception_table_of_ours(self):
        source = """extern "C" int puts(const char *);
            static inline __attribute__((always_inline)) void say() { puts("hello"); }
            int main() { say(); }"""
        self.write("main.c", source)
        for flags in [], ["-flto"]:
            self.build(self.level, *flags, "-x", "c++", "main.c", cc=self.cc)
            self.assertNotRegex(self.sh("readelf -SdW prog").stdout, "gcc_except_table|libgcc_s")
            self.record("./prog")
            self.assertEqual(self.edges(), {"main>say()": 1})

    @for_each(COMPILERS, LEVELS)
    def test_a_librarys_template_closes_frames_with_the_cxx_runtime_linked_in(self):
        self.trace("""#include <memory>
            extern "C" { void fail() { throw 1; } void gone() {} void after() {} }
            struct Item { __attribute__((no_instrument_function)) ~Item() { gone(); } };
            __attribute__((no_instrument_function, noinline)) void guard() {
                try { auto item = std::make_unique<Item>(); fail(); } catch (int) {}
            }
            int main() { guard(); after(); }""", "-static-libstdc++", "-static-libgcc",
                   name="main.cpp")
        self.assertEqual(self.edges(), {"main>fail": 1, "main>gone": 1, "main>after": 1})

    @for_each(COMPILERS, LEVELS)
    def test_builtin_longjmp_resumes_the_right_recursive_frame(self):
        self.trace("""static void *place[5];
            __attribute__((noinline)) static void jump(void) { __builtin_longjmp(place, 1); }
            static void landed(void) {} static void after(void) {}
            static void descend(int n) {
                if (n == 3) { if (__builtin_setjmp(place)) { landed(); return; } }
                if (n) descend(n - 1); else jump();
            }
            int main(void) { descend(3); after(); }""")
        self.assertEqual(self.edges(), {"main>descend": 1, "descend>descend": 3, "descend>jump": 1,
                                        "descend>landed": 1, "main>after": 1})

    @for_each(GCCS, LEVELS)
    def test_goto_out_of_a_nested_function_closes_it(self):
        self.trace("""static void after(void) {}
            int main(void) {
                __label__ out;
                void inner(int n) { if (!n) goto out; inner(n - 1); }
                inner(2);
            out:
                after();
            }""")
        self.assertEqual(self.edges(), {"main>inner": 1, "inner>inner": 2, "main>after": 1})

    @for_each(GCCS, LEVELS)
    def test_catch_in_an_openmp_task_leaves_the_running_frames_open(self):
        self.trace("""extern "C" {
            void fail() { throw 1; }
            void after() {}
            void spawn() {
                #pragma omp task
                try { fail(); } catch (int) {}
            }
            void drain() {
                spawn();
                #pragma omp taskwait
                after();
            } }
            int main() {
                #pragma omp parallel num_threads(1)
                drain();
            }""", "-fopenmp", name="main.cpp")
        self.assertEqual(self.edges()["drain>after"], 1)

    @for_each(COMPILERS, LEVELS)
    def test_musttail_runs_in_constant_stack_where_the_compiler_has_it(self):
        source = """#if __has_attribute(musttail)
            #define TAIL __attribute__((musttail))
            #define DEPTH 1000000
            #else
            #define TAIL
            #define DEPTH 1000
            #endif
            #include <stdio.h>
            extern "C" { int odd(int);
            int even(int n) { int a[2] = {n, 1}; if (!n) return 0; TAIL return odd(n - a[1]); }
            int odd(int n) { TAIL return even(n - 1); } }
            int main() { printf("%d", DEPTH); return even(DEPTH); }"""
        self.compile(source, name="main.cpp")
        depth = int(self.record("sh", "-c", "ulimit -s 256; exec ./prog").stdout)
        self.assertEqual(self.calls(), {"main": 1, "even": depth // 2 + 1, "odd": depth // 2})

    @for_each(COMPILERS)
    def test_coroutine_counts_once_and_transfers_in_constant_stack(self):
        self.compile(COROUTINES, "-std=c++20", name="main.cpp")
        self.record("sh", "-c", "ulimit -s 256; exec ./prog")
        self.assertEqual(self.calls()["play(int)"], 2)
        self.assertEqual(self.edges()["play(int)>hit()"], 100000)


class Optimisation(PluginCase):
    @for_each(COMPILERS, LEVELS)
    def test_const_and_pure_calls_all_happen(self):
        source = """struct S { int get() const __attribute__((pure)); };
            template <class T> struct Box { __attribute__((const)) static T id(T x) { return x; } };
            template <class T> __attribute__((const)) T same(T x);
            [[gnu::const]] int late(int);
            int main() {
                S s; s.get(); late(1); Box<int>::id(1); same(1);
                return s.get() - s.get() + late(2) * 0 + Box<int>::id(0) * 0 + same(1) - same(1);
            }
            int S::get() const { return 1; }
            int late(int x) { return x; }
            template <class T> T same(T x) { return x; }"""
        self.assertEqual(self.trace(source, "-w", name="main.cpp"), {
            "main": 1, "S::get() const": 3, "late(int)": 2, "Box<int>::id(int)": 2,
            "int same<int>(int)": 3})

    @for_each(COMPILERS, LEVELS)
    def test_constexpr_functions_and_lambdas_run_unless_a_constant_is_required(self):
        source = """#include <algorithm>
            struct Point { int x; constexpr Point(int x) : x(x) {} };
            extern "C" constexpr int square(int x) { return x * x; }
            static_assert(square(2) == 4, "");
            volatile int zero;
            int global = zero + square(1);
            template <class T> T twice(T x) { return x + square(1); }
            #pragma GCC optimize("no-tree-pre")
            int main() {
                auto next = [](int x) { return x + 1; };
                int sum = 0;
                for (int i = 0; i < 10; i++) {
                    Point p(i);
                    int part = zero + square(7);
                    sum += next(3) + part + Point(1).x + twice(p.x) +
                           std::max(1, 2, [](int a, int b) { return a < b; });
                }
                return sum != 615;
            }"""
        calls = self.trace(source, "-std=c++17", "-w", name="main.cpp")
        self.assertEqual(sorted(calls.values()), [1, 10, 10, 10, 20, 21], calls)
        if self.level != "-O0":
            self.assertNotRegex(self.sh("nm -C prog").stdout, "square|twice|lambda")

    @for_each(COMPILERS)
    def test_target_clones_are_one_function(self):
        source = """__attribute__((target_clones("avx2", "default"))) int sum(int x) { return x; }
                    int main(void) { return sum(0) + sum(0); }"""
        self.assertEqual(self.trace(source), {"main": 1, "sum": 2})

    @for_each(GCCS)
    def test_only_what_cannot_fault_or_take_time_is_fused(self):
        sites = self.compile("""int pick(int a, int b) { return a > b ? a * 3 : b; }
            int load(int *p) { return *p; }
            int divide(int a, int b) { return a / b; }
            int loop(unsigned n) { while (n > 9) n = n & 1 ? 3 * n + 1 : n / 2; return n; }
            int main(void) { return 0; }""").sites()
        self.assertEqual({name for name, kind in sites if kind == "leaf"}, {"pick", "main"})
        self.assertEqual({name for name, kind in sites if kind == "exit"},
                         {"load", "divide", "loop"})

    @for_each(GCCS, ["-O3"])
    def test_loop_of_accessors_is_vectorised_and_still_counted(self):
        source = """static float *at(float *v, int i) { return v + i; }
            float a[1000], b[1000];
            __attribute__((noinline)) void add(int n)
            { for (int i = 0; i < n; i++) *at(a, i) += *at(b, i); }
            int main(int n, char **v) { b[998] = 2; add(998 + n); return a[998] != 2; }"""
        for flags in [[], ["-flto"]]:
            self.assertEqual(self.trace(source, *flags), {"main": 1, "add": 1, "at": 1998})
            self.assertIn("addps", self.sh("objdump -d prog").stdout)

    @for_each(GCCS)
    def test_sites_do_not_keep_functions_from_being_inlined(self):
        chain = "".join(f"static int f{i}(int x) {{ return f{i - 1}(x); }}\n" for i in range(1, 30))
        self.compile("volatile int v; static int f0(int x) { return v + x; }\n" + chain +
                     "int a(int x) { return f29(x); } int b(int x) { return f29(x) * f29(2); }\n"
                     "int main(void) {}")
        self.assertNotRegex(self.sh("nm prog").stdout, r" f\d+")
