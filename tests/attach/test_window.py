"""What a trace holds when its program was running before it."""

import os
import shutil
import signal

from attach.case import AttachCase, has_session, own_code, program, wait_until
from support import FTRACE, FULL, RECORDINGS, flags


class Window(AttachCase):
    def stepped(self, *arguments):
        calls = self.calls(*arguments)
        return calls["step"], calls["leaf"]

    def continued(self):
        """The functions of each thread's continued frames, outermost first."""
        stacks = {}
        for call in self.json("replay")["events"]:
            if call["mark"] == "continued":
                stacks.setdefault(call["tid"], []).append(call["function"])
        return sorted(stacks.values())

    def test_each_mode_counts_exactly_the_calls_that_begin_in_it(self):
        puppet = self.start(program("puppet"))
        for options in (*RECORDINGS, ("--budget", "1%"), ("--ring", "16M")):
            with self.subTest(options):
                self.order(puppet, "step 7", "work 7")
                with self.attached(puppet.pid, *options):
                    self.order(puppet, "step 100000", "work 20000", "thread 3000", "fork 400")
                self.order(puppet, "step 7")
                self.assertEqual(self.stepped(), (123400, 246800))
                self.assertFalse({"main", "serve", "worker"} & set(self.calls()))
                self.assertTrue(self.json("info")["complete"])
                self.assertEqual(*own_code(puppet.pid))

    def test_open_frames_are_continued_in_every_thread(self):
        builds = [("gcc",), ("gcc", "-O0"), ("clang-19", "-g")]
        if FULL:
            builds += [("gcc", "-g", "-O3"), ("gcc", "-s"), ("gcc", "-no-pie"), ("clang-19", "-O0"),
                       ("gcc", "-fplugin-arg-ftrace-sites=branch", "-O0"),
                       ("gcc", *flags("--libs")), ("gcc", "-static", *flags("--libs", "--static"))]
        for cc, *options in builds:
            with self.subTest(cc=cc, options=options):
                puppet = self.start(program("puppet", *options, cc=cc))
                with self.attached(puppet.pid):
                    self.order(puppet, "step 2", "work 3")
                first = [] if "branch" in "".join(options) else ["next_order"]
                self.assertEqual(self.continued(),
                                 [["main", "serve", *first], ["sleeper", "doze"],
                                  ["worker", *(first and ["await_job"])]])
                edges = self.edges()
                self.assertEqual((edges["serve>obey"], edges["worker>steps"]), (2, 1))

    def test_a_wait_that_began_before_is_not_cpu_time(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid):
            self.order(puppet, "burn 30000000", "work 1")
        rows = self.rows()
        for name in "await_job", "doze":
            self.assertGreater(rows[name]["inclusive_ns"], rows["burn"]["inclusive_ns"] * 0.9)
            self.assertLess(rows[name]["cpu_inclusive_ns"], rows["burn"]["cpu_inclusive_ns"] / 2)

    def test_filters_hold_for_continued_frames_too(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid, "--exclude", "serve", "--exclude", "step"):
            self.order(puppet, "step 5")
        edges = self.edges()
        self.assertEqual((edges["main>obey"], edges["steps>leaf"]), (1, 10))
        with self.attached(puppet.pid, "--include", "step"):
            self.order(puppet, "step 5")
        self.assertEqual(list(self.rows()), ["step"])

    def test_library_calls_are_recorded_only_by_the_attach_that_asks(self):
        puppet = self.start(program("puppet"))
        for options, calls in (["--libcalls"], 3), ([], 0), (["--libcalls=strtol"], 3):
            with self.attached(puppet.pid, *options):
                self.order(puppet, "step 1", "work 1", "step 1")
            self.assertEqual((self.edges()["obey>strtol"], self.calls()["step"]), (calls, 3))
            self.assertNotIn("left out", self.sh([FTRACE, "report"]).stdout)

    def test_a_jump_to_a_buffer_from_before_keeps_the_frames_above_it(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid):
            self.order(puppet, "jump 0", "step 1")
        edges = self.edges()
        self.assertEqual((edges["obey>jump"], edges["main>serve"], edges["serve>obey"]), (1, 1, 2))

    def test_libraries_come_and_go(self):
        self.build_plugin()
        puppet = self.start(program("puppet"))
        self.order(puppet, "load ./plugin.so")
        with self.attached(puppet.pid):
            self.order(puppet, "call 3", "unload 0", "load ./plugin.so", "call 40")
        self.assertEqual(self.calls()["inner"], 43)
        self.order(puppet, "unload 0")
        with self.attached(puppet.pid):
            self.order(puppet, "step 1")
        self.assertEqual(self.stepped(), (1, 2))

    def test_a_child_that_outlives_the_recording_is_detached_from(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid, "--mode", "count"):
            child = int(self.order(puppet, "linger 0"))
            self.addCleanup(os.kill, child, signal.SIGKILL)
            self.assertTrue(has_session(child))
        self.assertFalse(has_session(child))
        self.assertEqual(*own_code(child))

    def test_several_processes_share_one_trace(self):
        one, other = self.start(program("puppet")), self.start(program("puppet"))
        with self.attached(f"{one.pid}, {other.pid}", "-p", one.pid):
            self.order(one, "step 1")
            self.order(other, "step 20")
        self.assertEqual([self.stepped("--process", process.pid)[0] for process in (one, other)],
                         [1, 20])

    def test_it_ends_with_the_duration_or_the_program(self):
        puppet = self.start(program("puppet"))
        self.visit(puppet.pid)
        self.assertFalse(has_session(puppet.pid))
        recorder = self.attach(puppet.pid)
        self.order(puppet, "step 9")
        puppet.stdin.close()
        puppet.stdin = None
        self.finish(recorder, interrupts=False)
        self.assertEqual((puppet.wait(), self.stepped()), (0, (9, 18)))

    def test_a_paused_recording_is_toggled(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid, "--paused") as recorder:
            for state, count in ("on", 1), ("paused", 20), ("on", 300):
                self.order(puppet, f"step {count}")
                recorder.send_signal(signal.SIGUSR2)
                self.assertIn(state, recorder.stderr.readline())
        self.assertEqual(self.stepped(), (20, 40))
        self.assertEqual(self.edges()["serve>obey"], 1)

    def test_profile_prints_one_and_a_replaced_program_keeps_its_names(self):
        puppet = self.start(shutil.copy(program("puppet"), self.dir / "old"))
        (self.dir / "old").unlink()
        with self.attached(puppet.pid, command="profile") as recorder:
            self.order(puppet, "burn 100000000")
        self.assertIn("burn", recorder.output)
        self.assertIn(["main", "serve", "next_order"], self.continued())

    def test_a_process_with_no_sites_is_sampled(self):
        for name, path in ("plugin", program("puppet", traced=False)), \
                          ("static", program("puppet", "-static")):
            with self.subTest(name):
                puppet = self.start(path)
                with self.attached(puppet.pid) as recorder:
                    self.order(puppet, "burn 100000000")
                self.assertRegex(recorder.said, f"(?s)(sampled.*{name}|{name}.*sampled)")
                self.assertEqual(self.json("report")["functions"][0]["name"], "burn")
                self.assertEqual(*own_code(puppet.pid))

    def test_a_traced_program_that_is_started_is_recorded_from_its_first_call(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid) as recorder:
            self.order(puppet, "exec 1", "spawn 20")
            self.assertEqual(self.order(puppet, "environment 0"), "0")
        self.order(puppet, "exec 300")
        self.assertEqual((self.stepped(), self.calls()["main"]), ((21, 42), 2))
        self.assertEqual(self.json("info")["notes"], [], recorder.said)
        with self.attached(puppet.pid):
            self.order(puppet, "system 1")
        self.assertIn("first calls", " ".join(self.json("info")["notes"]))

    def test_a_process_that_becomes_another_program_is_attached_to_again(self):
        shell = self.start("sh", "-c", f"echo ok; read line; exec {program('puppet')}")
        with self.attached(shell.pid) as recorder:
            self.order(shell, "go")
            self.assertIn("a moment later", recorder.stderr.readline())
            wait_until(lambda: has_session(shell.pid), "it joined")
            self.order(shell, "step 6")
        self.assertEqual(self.stepped(), (6, 12))

    def test_bad_options_are_refused(self):
        for options, words in [(["-p", "x"], "id of a process"), (["-p", "0"], "id of a process"),
                               (["-p", ""], "id of a process"), (["-p", "9", "ls"], "not both"),
                               (["--duration", "1s", "ls"], "needs -p")]:
            self.assertIn(words, self.sh([FTRACE, "record", *options], status=125).stderr)
