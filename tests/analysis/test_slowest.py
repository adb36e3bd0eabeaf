from analysis import PROGRAMS
from support import COMPILERS, FTRACE, Case


class Slowest(Case):
    def test_one_planted_call_in_a_million_is_found_among_preemptions(self):
        self.build(PROGRAMS / "planted.c")
        self.record("./prog")
        found = self.json("slowest", "handle", "--by", "cpu")
        self.assertEqual(found["total_calls"], 1000000)
        self.assertNotIn("mean_elapsed_ns", self.rows()["main"], "a seam is no suspension")
        call = found["calls"][0]
        self.assertEqual((call["function"], call["ordinal"], call["stack"]),
                         ("handle", 777777, ["main", "serve", "handle"]))
        self.assertGreater(call["cpu_ns"], 29e6)
        callees = {callee["function"]: callee for callee in call["callees"]}
        self.assertEqual((callees["rehash"]["calls"], callees["rehash"]["typical_calls"]), (1, 0))
        self.assertEqual((callees["insert"]["calls"], callees["insert"]["typical_calls"]), (1, 1))

        by_wall = {c["ordinal"] for c in self.json("slowest", "handle", "-n", "500")["calls"]}
        self.assertLessEqual(set(range(1, 1000000, 50000)), by_wall)

        text = self.sh([FTRACE, "slowest", "handle", "--by", "cpu", "-n", "1"]).stdout
        self.assertIn("Call 777,777 of thread", text)
        window = text.split("Window:")[1].splitlines()[0].split()
        self.assertEqual(self.calls(*window)["rehash"], 1)
        self.assertEqual(self.json("slowest", "handle", *window)["calls"][0]["ordinal"], 777777)

    def test_wrappers_do_not_hide_the_function_that_took_the_time(self):
        wrappers = [f"w{i}" for i in range(1, 9)]
        self.write("wrapped.c", """
            static volatile long sink;
            static void work(long n) { while (n--) sink++; }
            static void decoy(void) { work(1000); }
            """ + "\n".join(f"static void {a}(long n) {{ sink++; {b}(n); }}" for a, b in
                            reversed(list(zip(wrappers, wrappers[1:] + ["work"])))) + """
            static void handle(int i) { decoy(); if (i == 50) w1(20000000); decoy(); }
            int main(void) { for (int i = 0; i < 100; i++) handle(i); }""")
        self.build("wrapped.c")
        self.record("./prog")
        call = self.json("slowest", "handle", "--by", "cpu", "-n", "1")["calls"][0]
        self.assertEqual((call["ordinal"], call["callees"][0]["function"], call["path"]),
                         (51, "work", ["handle", *wrappers, "work"]))
        text = self.sh([FTRACE, "slowest", "handle", "--by", "cpu", "-n", "1"]).stdout
        self.assertIn("Path: handle > " + " > ".join(wrappers) + " > work\n", text)
        self.assertRegex(text, r"What differs\n.* work\n")

    def test_a_coroutines_call_is_all_of_its_slices_on_any_thread(self):
        for _, cxx in COMPILERS:
            with self.subTest(cxx):
                self.build(PROGRAMS / "requests.cpp", "-std=c++20", "-pthread", cc=cxx)
                self.record("./prog")
                found = self.json("slowest", "handle", "--by", "cpu", "-n", "2")
                self.assertEqual((found["total_calls"], [c["ordinal"] for c in found["calls"]]),
                                 (20, [13, 7]))
                call = found["calls"][0]
                burn = call["callees"][0]
                self.assertEqual((burn["function"], burn["calls"], burn["typical_calls"]),
                                 ("burn(long)", 5, 5))
                self.assertGreater(call["elapsed_ns"], call["duration_ns"])
                row = self.rows("--time", "cpu")["handle(int)"]
                self.assertEqual((row["calls"], row["max_ns"]), (20, call["cpu_ns"]))

    def test_stacks_a_million_deep_take_linear_time_and_output(self):
        self.write("deep.c", """
            #include <pthread.h>
            static int down(int n) { return n ? down(n - 1) + 1 : 0; }
            static void *run(void *unused) { down(999999); return unused; }
            int main(void) {
                pthread_attr_t attributes;
                pthread_t thread;
                pthread_attr_init(&attributes);
                pthread_attr_setstacksize(&attributes, 256 << 20);
                pthread_create(&thread, &attributes, run, 0);
                return pthread_join(thread, 0);
            }""")
        self.build("deep.c", "-pthread")
        self.record("./prog")
        call = self.json("slowest", "down", "--raw", "-n", "1")["calls"][0]
        self.assertEqual((call["ordinal"], call["stack"]), (1, ["run", "down"]))
        folded = self.json("tree", "--fold-recursion", "--under", "run")["nodes"]
        self.assertEqual([(node["name"], node["calls"]) for node in folded],
                         [("run", 1), ("down", 1000000)])
        inverted = self.json("tree", "--bottom-up", "--depth", "2", "-f", "down")["nodes"]
        self.assertEqual({(node["depth"], node["name"], node["calls"]) for node in inverted},
                         {(0, "down", 1000000), (1, "down", 999999), (1, "run", 1)})
        for view in "tree --min-share 0", "replay":
            lines, size = map(int, self.sh(f"ftrace {view} | wc -lc").stdout.split())
            self.assertGreater(lines, 1000000)
            self.assertLess(size, 150 * lines)
