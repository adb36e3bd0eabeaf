"""The guest API's semantics, driven through programs/puppet.c."""

import gzip
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from support import FTRACE, PLUGIN, RECORDINGS, ROOT, flags, run

from .common import PROGRAMS, GuestCase


def random_script(seed, length):
    """Returns a script, its calls, and the edges within each kind of frame."""
    rng = random.Random(seed)
    words, calls, edges = [], Counter(), Counter()
    natives, fibers, marks, fiber = [], {n: [] for n in range(4)}, {n: [] for n in range(4)}, 0

    def call(stack, name, word):
        calls[name] += 1
        if stack:
            edges[f"{stack[-1]}>{name}"] += 1
        stack.append(name)
        words.append(word)

    for step in range(1, length):
        guests, action = fibers[fiber], rng.randrange(12)
        if action < 4:
            name = rng.choice("fghk")
            call(guests, name, "+" + name)
        elif action < 6 and guests:
            name = rng.choice(guests[-3:])
            words.append("-" + name)
            while guests.pop() != name:
                pass
        elif action == 6:
            marks[fiber].append((step, len(guests)))
            words.append(f"s{step}")
        elif action == 7 and marks[fiber]:
            mark, depth = rng.choice(marks[fiber][-3:])
            del guests[depth:]
            words.append(f"r{mark}")
        elif action == 8:
            fiber = rng.randrange(4)
            words.append(f"@{fiber}")
        elif action == 9:
            name = rng.choice("ab")
            call(natives, name, name + "(")
        elif natives:
            natives.pop()
            words.append(")")
        marks[fiber] = [mark for mark in marks[fiber] if mark[1] <= len(fibers[fiber])]
    return " ".join(words), calls, edges


class GuestApi(GuestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="ftrace-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.puppet = Path(scratch.name) / "puppet"
        run(["gcc", "-O2", f"-fplugin={PLUGIN}", *flags("--cflags"), PROGRAMS / "puppet.c",
             *flags("--libs"), "-o", cls.puppet])

    def play(self, script, *options):
        return self.record(self.puppet, options=options, input=script).stdout.split()

    def test_both_kinds_share_one_stack(self):
        self.play("a( +f b( +g -g ) -f )")
        self.assertEqual(self.edges(), {"a>f": 1, "f>b": 1, "b>g": 1})
        self.assertEqual(self.guest_edges(), {"f>g": 1})
        self.assertEqual(self.edges("--frames", "native"), {"a>b": 1})

    def test_a_frame_opens_in_one_native_call_and_closes_in_another(self):
        self.play("a( b( +f ) j( ) b( -f ) j( ) )")
        self.assertEqual(self.calls(), {"a": 1, "b": 2, "f": 1, "j": 2})
        self.assertEqual(self.edges(), {"a>b": 1, "a>f": 1, "f>j": 1, "f>b": 1, "a>j": 1})

    def test_a_tail_call_takes_its_callers_place(self):
        self.play("+f +g -g +h -h -f")
        self.assertEqual(self.edges(), {"f>g": 1, "f>h": 1})

    def test_exit_unwinds_to_the_newest_frame_of_its_function(self):
        self.play("+f +f +g -f +h -h -f")
        self.assertEqual(self.edges(), {"f>f": 1, "f>g": 1, "f>h": 1})
        self.assertEqual(self.marks("g"), ["unwound"])

    def test_restore_resumes_the_right_recursive_frame_and_may_repeat(self):
        self.play("+f +g s1 +f +g +f r1 +h r1 +k -k -g -f")
        self.assertEqual(self.callers("h"), {"g": 1})
        self.assertEqual(self.callers("k"), {"g": 1})
        self.assertEqual(self.marks("g"), ["unwound", "returned"])

    def test_restoring_zero_closes_this_fibers_guests_and_nothing_else(self):
        self.play("+k @1 +f a( +g r0 b( ) ) @0 +h -h -k")
        self.assertEqual(self.edges(), {"f>a": 1, "a>g": 1, "a>b": 1, "k>h": 1})

    def test_a_suspended_frame_resumes_under_another_caller_as_the_same_call(self):
        for options in RECORDINGS:
            self.play("+f +g +k <g -f +h >g -k +k -k <g >g -g -h", *options)
            self.assertEqual(self.calls(), {"f": 1, "g": 1, "h": 1, "k": 2})
        self.play("+f +g +k <g -f +h >g -k +k -k <g >g -g -h")
        self.assertEqual(self.edges(), {"f>g": 1, "g>k": 2})
        self.assertEqual(self.marks("g"), ["suspended", "suspended", "returned"])
        self.assertEqual(len(self.stacks("g")), 1)

    def test_an_address_tells_suspended_calls_apart_on_any_thread(self):
        self.play("+g <g:1 +g <g:2 t( >g:1 -g ) +k -k >g:2 -g")
        first, second = sorted((call["start_ns"], call["end_ns"])
                               for call in self.json("slowest", "g")["calls"])
        self.assertLess(first[1], second[1])
        self.assertLess(second[0], first[1])

    def test_a_resume_of_a_call_that_was_not_seen_adds_no_call(self):
        self.play("+g <g [ +f >g +k -k <g >g -g <h -f ]", "--paused")
        self.assertEqual(self.calls(), {"f": 1, "k": 1})
        self.assertEqual(self.callers("k"), {"g": 1})

    def test_a_call_stays_whole_over_many_blocks(self):
        self.play("+f +g " + "<g >g " * 150000 + "-g -f")
        self.assertEqual(self.stacks("g"), [["f", "g"]])

    def test_longjmp_leaves_guest_frames_open(self):
        self.play("+f j( +g a( +h ! +k -k -h -g -f")
        self.assertEqual(self.callers("k"), {"h": 1})
        self.assertEqual(self.marks("a"), ["unwound"])

    def test_a_fiber_and_its_marks_move_between_threads(self):
        self.play("+f @1 +g s1 +h @0 " + "t( @1 r1 +k @0 ) " * 20 + "@1 -g @0 +h -h -f")
        self.assertEqual(self.guest_edges(), {"g>h": 1, "g>k": 20, "f>h": 1})
        self.assertEqual(self.json("slowest", "g")["total_calls"], 1)

    def test_each_thread_has_its_own_null_fiber(self):
        self.play("+f @1 t( +g @2 @0 +h -h -g ) @0 +k -k -f")
        self.assertEqual(self.edges(), {"g>h": 1, "f>k": 1})

    def test_a_region_may_begin_inside_frames_and_fibers(self):
        self.play("+f @1 +g s1 [ +h r1 -g +g @0 +k -k @1 +h -h ] +x [ +y -y -x ] +z", "--paused")
        self.assertEqual(self.calls(), {"h": 2, "g": 1, "k": 1, "y": 1})
        self.assertEqual(self.edges(), {"g>h": 1})

    def test_a_region_needs_no_recorder(self):
        self.sh([self.puppet], input="+f [ +g a( ) -g ] -f")
        self.assertEqual(self.edges(), {"g>a": 1})

    def test_an_excluded_guest_leaves_no_frame(self):
        self.play("+f +g +h -h -g +k -k -f", "--exclude", "g")
        self.assertEqual(self.edges(), {"f>h": 1, "f>k": 1})

    def test_a_program_counts_its_guests(self):
        script = "+f { +g -g +g a( ) -g } +g ?f ?g ?a ?guest.src:g ?nobody"
        expected = ["0", "2", "1", "2", "-1"]
        self.assertEqual(self.sh([self.puppet], input=script).stdout.split(), expected)
        self.assertEqual(self.play(script), expected)
        self.assertEqual(self.calls(), {"f": 1, "g": 3, "a": 1})

    def test_check_takes_guest_functions_and_edges(self):
        self.play("+f a( +list->string -list->string +g -g ) -f")
        self.sh([FTRACE, "check", "trace.ftrace", "f == 1", "list->string == 1", "a -> g == 1"])
        self.sh([FTRACE, "check", "trace.ftrace", "--frames", "guest", "f -> g == 1"])
        self.sh([FTRACE, "check", "trace.ftrace", "f == 2"], status=1)

    def test_the_manuals_adapter_works(self):
        adapter = re.search("```c\n(.*?)```", (ROOT / "docs" / "vms.md").read_text(), re.S)[1]
        self.record(self.build(self.write("vm.c", """
            #include <ftrace.h>
            struct function { const char *name, *file; int line; ftrace_function traced; };
            struct handler { ftrace_mark mark; };
            struct coroutine { int is_main; };
            struct generator { struct function *function; };
            """ + adapter + """
            int main(void) {
                struct function f = {"f"}, g = {"g"}, h = {"h"};
                struct coroutine own = {1}, other = {0};
                struct handler handler;
                struct generator lazy = {&h};
                on_load(&f), on_load(&g), on_load(&h);
                on_call(&f), on_try(&handler), on_call(&g), on_tail_call(&g, &h);
                on_switch(&other), on_call(&g), on_coroutine_end(), on_switch(&own);
                on_catch(&handler), on_call(&h), on_yield(&lazy), on_next(&lazy), on_return(&h);
                on_return(&f);
            }"""), api=True))
        self.assertEqual(self.guest_calls(), {"f": 1, "g": 2, "h": 2})
        self.assertEqual(self.guest_edges(), {"f>g": 1, "f>h": 2})

    def test_the_manuals_opcode_frames_work(self):
        loop = re.findall("```c\n(.*?)```", (ROOT / "docs" / "vms.md").read_text(), re.S)[1]
        self.record(self.build(self.write("vm.c", '''
            #include <ftrace.h>
            enum { ADD, JUMP, HALT, OPCODE_COUNT };
            const char *opcode_names[] = {"ADD", "JUMP", "HALT"}, code[] = {ADD, ADD, JUMP, HALT};
            int main(void) {
                const char *pc = code;
                int sum = 0;
            ''' + loop.replace("...", '''
                case ADD: sum++; break;
                case JUMP: pc = sum < 10 ? code : pc; break;
                case HALT: ftrace_exit(traced[op]); return 0;''') + "}"), api=True))
        self.assertEqual(self.edges(), {"main>ADD": 10, "main>JUMP": 5, "main>HALT": 1})

    def test_random_scripts_match_a_model(self):
        for seed in range(6):
            with self.subTest(seed=seed):
                script, calls, edges = random_script(seed, 20000)
                for clock in "exact", "sampled":
                    self.play(script, "--clock", clock)
                    self.assertEqual(self.calls(), calls)
                    self.assertEqual(self.guest_edges() + self.edges("--frames", "native"), edges)
                self.play(script, "--mode", "count")
                self.assertEqual(self.calls(), calls)

    def test_every_command_and_export_shows_either_kind_or_both(self):
        program = self.build(self.write("main.c", """
            #include <ftrace.h>
            #include <unistd.h>
            static void native_inner(void) { usleep(2000); }
            int main(void) {
                ftrace_function guest = ftrace_define("guest_one", "guest.src", 1);
                usleep(2000), ftrace_enter(guest), usleep(2000);
                native_inner();
                ftrace_exit(guest);
            }"""), api=True)
        self.record(self.puppet, input="+f a( ) -f", output="other.ftrace")
        self.record(program)
        formats = ["perfetto", "chrome", "speedscope", "pprof", "callgrind", "folded", "dot"]
        commands = [["report"], ["graph"], ["tree"], ["replay"], ["diff", "other.ftrace"],
                    ["check", "--write", "out"],
                    *(["export", "--format", name, "-o", "out"] for name in formats)]
        for command in commands:
            for frames in ("both", "guest", "native"):
                with self.subTest(command=command, frames=frames):
                    out = self.write("out", "")
                    text = self.sh([FTRACE, *command, "trace.ftrace", "--frames", frames]).stdout
                    data = out.read_bytes() or text.encode()
                    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
                    self.assertEqual(b"guest_one" in data, frames != "native")
                    self.assertEqual(b"native_inner" in data, frames != "guest")
        for frames, function, stack in (("both", "native_inner", ["main", "guest_one"]),
                                        ("native", "native_inner", ["main"]),
                                        ("guest", "guest_one", [])):
            call = self.json("slowest", function, "--frames", frames)["calls"][0]
            self.assertEqual(call["stack"], [*stack, function])
