"""Programs that loop by tail calls keep their stack, their edges and their times."""

from support import RECORDINGS

from . import COMPILERS, PluginCase, for_each, option

SMALL_STACK = ("sh", "-c", "ulimit -s 256; exec ./prog")

MACHINE = """
#ifdef __cplusplus
extern "C" {
#endif
typedef struct vm vm;
struct vm { long left; long (*next[2])(vm *); };
static inline long dispatch(vm *m) { return m->next[m->left & 1](m); }
long even(vm *m) { if (!m->left) return 0; m->left--; return dispatch(m); }
long odd(vm *m) { { volatile int scratch[2] = {1, 2}; m->left -= scratch[0]; } return even(m); }
long run(long left) { static vm m = {0, {even, odd}}; m.left = left; return dispatch(&m); }
#ifdef __cplusplus
}
#endif
int main(void) { volatile long r = run(300000); return r; }
"""
MACHINE_CALLS = {"main": 1, "run": 1, "dispatch": 150001, "even": 150001, "odd": 150000}
MACHINE_EDGES = {"main>run": 1, "run>dispatch": 1, "dispatch>even": 1, "dispatch>odd": 150000,
                 "odd>even": 150000, "even>dispatch": 150000}


class TailCalls(PluginCase):
    def check_machine(self, *flags, name="main.c", recordings=((),), edges=MACHINE_EDGES):
        self.compile(MACHINE, *flags, name=name)
        self.sh(SMALL_STACK)
        for options in recordings:
            self.record(*SMALL_STACK, options=options)
            self.assertEqual(self.calls(), MACHINE_CALLS)
            if edges and "count" not in options:
                self.assertEqual(self.edges(), edges)

    @for_each(COMPILERS, ["-O2", "-Os"])
    def test_an_interpreter_needs_no_option(self):
        self.check_machine(recordings=RECORDINGS)
        self.check_machine(name="main.cpp")

    @for_each(COMPILERS)
    def test_an_interpreter_runs_under_lto_and_with_branch_sites(self):
        self.check_machine("-flto")
        self.check_machine(option("sites=branch"), "-fcf-protection", "-fPIC")

    @for_each(COMPILERS)
    def test_a_function_that_ends_in_a_tail_call_lasts_as_long_as_its_callees(self):
        for flags in [], [option("tail-calls=keep")]:
            self.check_machine(*flags)
            rows = self.rows()
            self.assertGreaterEqual(rows["run"]["inclusive_ns"],
                                    rows["odd"]["exclusive_ns"] + rows["even"]["exclusive_ns"])
            self.assertGreater(rows["run"]["inclusive_ns"], 0)

    @for_each(COMPILERS)
    def test_nest_keeps_none(self):
        self.compile(MACHINE, option("tail-calls=nest"))
        self.sh(SMALL_STACK, status=-11)

    @for_each(COMPILERS)
    def test_keep_holds_where_no_later_pass_of_ours_may_run(self):
        flag = "-save-temps" if "clang" in self.cc else "-flto"
        self.check_machine(option("tail-calls=keep"), flag, edges=None)

    @for_each(COMPILERS)
    def test_direct_recursion_keeps_its_stack_and_its_results(self):
        self.compile("""struct Pair { long a, b; };
            extern "C" { Pair odd(long);
            __attribute__((noinline)) Pair even(long n) {
                if (n) { long less = n - 1; return odd(less); }
                return {1, 2};
            }
            __attribute__((noinline)) Pair odd(long n) { return n ? even(n - 1) : Pair{0, 0}; }
            long sum(long n, long total) { return n ? sum(n - 1, total + n) : total; }
            volatile long left = 100000;
            void drain() { if (left) { left = left - 1; drain(); } } }
            int main() { long n = left; drain(); return sum(n, 0) != 5000050000 ||
                                                        even(n).b != 2; }""", name="main.cpp")
        self.sh(SMALL_STACK)
        self.record(*SMALL_STACK)
        self.assertEqual(self.edges(), {
            "main>drain": 1, "drain>drain": 100000, "main>sum": 1, "sum>sum": 100000,
            "main>even": 1, "even>odd": 50000, "odd>even": 50000})

    @for_each(COMPILERS)
    def test_a_glob_keeps_a_cycle_that_crosses_files(self):
        self.write("pong.c", "int ping(int); int step_pong(int n) { return ping(n - 1); }")
        source = """int step_pong(int); int ping(int n) { return n ? step_pong(n - 1) : 0; }
                    int main(void) { return ping(200000); }"""
        self.compile(source, "pong.c", option("tail-calls=keep:ping"))
        self.sh(SMALL_STACK, status=-11)
        self.compile(source, "pong.c", option("tail-calls=keep:ping"),
                     option("tail-calls=keep:step_*"))
        self.record(*SMALL_STACK)
        self.assertEqual(self.edges(),
                         {"main>ping": 1, "ping>step_pong": 100000, "step_pong>ping": 100000})

    @for_each(COMPILERS, ["-O0", "-O2"])
    def test_kept_tail_calls_leave_handlers_and_results_alone(self):
        source = """#include <string>
            #define APART __attribute__((noinline))
            APART int fail(int x) { if (x) throw x; return 7; }
            APART unsigned pass(int x) { return fail(x); }
            APART unsigned again(int x) { return pass(x); }
            int guard(int x) { try { return again(x); } catch (int) { return 9; } }
            APART std::string make() { return std::string(40, 'x'); }
            APART std::string relay() { return make(); }
            struct Three { long a, b, c; };
            APART Three three() { return {1, 2, 3}; }
            APART Three copy() { return three(); }
            int main() { return guard(0) + guard(1) + relay().size() + copy().c != 59; }"""
        self.trace(source, option("tail-calls=keep"), name="main.cpp")
        self.assertEqual(self.edges(), {
            "main>guard(int)": 2, "guard(int)>again(int)": 2, "again(int)>pass(int)": 2,
            "pass(int)>fail(int)": 2, "main>relay()": 1, "relay()>make()": 1, "main>copy()": 1,
            "copy()>three()": 1})
