"""Calls that hang, how processes end, and the snapshots that a ring writes by itself."""

import functools
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from support import FTRACE, FULL, PLUGIN, SAMPLED, Case, flags, run

SOURCE = Path(__file__).parent / "programs" / "stalls.c"
MS = 1_000_000


@functools.cache
def program():
    folder = tempfile.mkdtemp(prefix="ftrace-test-")
    unittest.addModuleCleanup(shutil.rmtree, folder)
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", SOURCE, "-o", f"{folder}/stalls"])
    return f"{folder}/stalls"


class Flight(Case):
    def start(self, *arguments, options):
        """Returns the recorder once the program says that it is ready."""
        recorder = subprocess.Popen([FTRACE, "record", *options, program(), *arguments], text=True,
                                    cwd=self.dir, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                    stderr=subprocess.DEVNULL)
        self.addCleanup(self.finish, recorder)
        while recorder.stdout.readline() not in ("ready\n", ""):
            pass
        return recorder

    def finish(self, recorder):
        recorder.stdin.close()
        recorder.wait(60)
        recorder.stdout.close()

    def await_file(self, name):
        deadline = time.monotonic() + 60
        while not (self.dir / name).exists():
            self.assertLess(time.monotonic(), deadline, f"{name} never came")
            time.sleep(0.01)
        return name

    def snapshots(self):
        return sorted(path.name for path in self.dir.glob("trace.*.ftrace"))

    def slowest(self, function, **options):
        return self.json("slowest", function, **options)["calls"]

    def note(self, trace):
        return " ".join(self.json("info", trace=trace)["files"][0]["notes"])

    def endings(self, **options):
        return [row["ended"] for row in self.json("info", **options)["processes"]]


class Hangs(Flight):
    def assert_deadlocked(self, least_ns, **options):
        calls = self.slowest("lock", **options)
        self.assertEqual([call["unfinished"] for call in calls], [True, True])
        for call in calls:
            self.assertGreater(call["duration_ns"], least_ns)
            self.assertLess(call["cpu_ns"], call["duration_ns"] / 2)
        stacks = self.json("info", **options)["stacks_at_end"]
        blocked = [each for each in stacks if each["stack"] == ["take_both", "lock"]]
        self.assertEqual([each["blocked_ns"] > 0 for each in blocked], [True, True])

    def test_deadlocked_calls_last_until_the_program_exits(self):
        for options in [(), SAMPLED, ("--ring", "64K")] + [("--budget", "5%")] * FULL:
            with self.subTest(options):
                self.record(program(), "deadlock", "exit", options=options)
                self.assert_deadlocked(290 * MS)
        self.assertRegex(self.sh("ftrace info").stdout, r"Blocked here for the last .*\n *lock ")

    def test_they_are_listed_though_the_ring_has_dropped_the_counts_of_their_start(self):
        self.record(program(), "deadlock", "flood", options=["--ring", "2K", "--budget", "1%"])
        self.assertIn("The ring's counts begin", self.note("trace.ftrace"))
        self.assert_deadlocked(1000 * MS)

    def test_they_do_with_no_recorder(self):
        self.sh(["gcc", "-O2", f"-fplugin={PLUGIN}", SOURCE, "-Wl,--no-as-needed",
                 *flags("--libs")])
        self.sh("./a.out deadlock exit", env={"FTRACE_OUTPUT": "trace.ftrace"})
        self.assert_deadlocked(290 * MS)

    def test_they_last_until_a_snapshot_and_until_the_program_is_killed(self):
        recorder = self.start("deadlock", "wait", options=["--ring", "1M"])
        for number in 1, 2:
            time.sleep(0.1)
            recorder.send_signal(signal.SIGUSR1)
            snapshot = self.await_file(f"trace.{number}.ftrace")
            self.assert_deadlocked(number * 99 * MS, trace=snapshot)
        self.assertIn("when the snapshot was taken", self.sh(["ftrace", "info", snapshot]).stdout)
        recorder.terminate()
        recorder.wait(60)
        self.assert_deadlocked(198 * MS)

    def test_a_snapshot_does_not_change_the_call_that_it_cuts(self):
        recorder = self.start("serve", "1", "-1", options=["--ring", "1M"])
        time.sleep(0.1)
        recorder.send_signal(signal.SIGUSR1)
        hung = self.slowest("handle", trace=self.await_file("trace.1.ftrace"))[0]
        self.finish(recorder)
        whole = self.slowest("handle")[0]
        self.assertEqual((hung["ordinal"], hung["unfinished"]), (101, True))
        self.assertEqual((whole["ordinal"], whole["unfinished"]), (101, False))
        self.assertLess(99 * MS, hung["duration_ns"])
        self.assertLessEqual(whole["duration_ns"], whole["end_ns"] - whole["start_ns"])
        self.assertEqual(self.calls()["handle"], 101)

    def test_a_thread_that_spins_is_not_taken_for_blocked(self):
        recorder = self.start("deadlock", "spin", options=["--ring", "1M"])
        cpu_ns, number = 0, 0
        while cpu_ns < 20 * MS:
            number += 1
            self.assertLess(number, 100)
            time.sleep(0.05)
            recorder.send_signal(signal.SIGUSR1)
            snapshot = self.await_file(f"trace.{number}.ftrace")
            cpu_ns = self.slowest("spin", trace=snapshot)[0]["cpu_ns"]

    def test_a_call_that_executes_another_program_does_not_last_as_long_as_that(self):
        recorder = self.start("die", "x", options=[])
        self.finish(recorder)
        info = self.json("info")
        self.assertLess(self.slowest("die")[0]["duration_ns"], info["duration_ns"] - 250 * MS)


class Endings(Flight):
    def test_each_wait_function_tells_a_crash_from_an_exit_and_returns_what_it_would(self):
        for options in (), ("--mode", "count"):
            result = self.record(program(), "breed", "sssssee__t", "wait", options=options)
            self.assertCountEqual(self.endings(), ["exit status 0", "killed by signal 15"] +
                                  ["killed by signal 11"] * 5 +
                                  ["exit status 3", "exit status 4"] * 2)
            self.assertEqual(result.stdout,
                             self.sh([program(), "breed", "sssssee__t", "wait"]).stdout)
        rows = self.json("info")["processes"]
        self.assertEqual({(row.get("exit_status"), row.get("signal")) for row in rows},
                         {(0, None), (3, None), (4, None), (None, 11), (None, 15)})

    def test_so_does_a_shell_and_the_recorder_for_an_orphan(self):
        self.record("sh", "-c", '"$0" die s; "$0" die e; ("$0" die _ &)', program())
        self.assertCountEqual(self.endings(),
                              ["killed by signal 11", "exit status 3", "exit status 4"])
        self.assertIn("when it ended, killed by signal 11", self.sh("ftrace info").stdout)

    def test_a_library_keeps_its_own_wait_and_system(self):
        self.write("own.c", "int system; int wait(int n) { return n + ++system; }")
        self.write("main.c", "int wait(int); int main(void) { return wait(0) + wait(40); }")
        self.sh("gcc -w -shared -fPIC own.c -o libown.so && gcc -w main.c -L. -lown -Wl,-rpath,.")
        self.record("./a.out", status=43)

    def test_and_a_parent_in_another_pid_namespace(self):
        self.record("unshare", "-Urpf", program(), "breed", "se", "wait")
        self.assertLess({"killed by signal 11", "exit status 3"}, set(self.endings()))


class Triggers(Flight):
    def trigger(self, *arguments, options=(), trigger="handle > 150ms", ring="1M"):
        return self.record(program(), "serve", *arguments,
                           options=["--ring", ring, "--trigger", trigger, *options])

    def test_a_snapshot_holds_the_call_and_both_its_sides_though_the_ring_rolls_on(self):
        for options in [(), SAMPLED] if FULL else [()]:
            said = self.trigger("1", "200", "3000000", ring="64K", options=options).stderr
            self.assertRegex(" ".join(said.split()), r"trace\.1\.ftrace: a call of handle .* took")
            self.assertEqual(self.snapshots(), ["trace.1.ftrace"])
            calls = self.calls(trace="trace.1.ftrace")
            self.assertEqual((calls["before"], calls["after"]), (1, 1))
            self.assertGreater(self.slowest("handle", trace="trace.1.ftrace")[0]["duration_ns"],
                               199 * MS)
            self.assertIn("over its limit of 150 ms", self.note("trace.1.ftrace"))
        self.assertNotIn("snapshot", self.note("trace.ftrace"))

    def test_each_call_has_its_own_up_to_the_limit(self):
        said = self.trigger("3", "160", options=["--max-snapshots", "2"],
                            trigger="stalls.c:hand*>0.15s").stderr
        self.assertEqual(self.snapshots(), ["trace.1.ftrace", "trace.2.ftrace"])
        self.assertRegex(said, r"1 more slow call")

    def test_a_budget_leaves_the_function_timed(self):
        self.trigger("1", "0", "3000000", options=["--budget", "1%"], trigger="busy > 1h")
        self.assertNotIn("busy", [row["name"] for row in self.json("info")["demoted"]])
        self.assertEqual(self.snapshots(), [])
        self.trigger("1", "200", "30000000", options=["--budget", "1%"])
        self.assertIn("busy", [row["name"] for row in self.json("info")["demoted"]])
        self.assertGreater(self.slowest("handle", trace="trace.1.ftrace")[0]["duration_ns"],
                           199 * MS)

    def test_a_call_that_hangs_has_one_at_once_which_is_written_again_when_it_returns(self):
        recorder = self.start("serve", "1", "-1", options=["--ring=1M", "--trigger=handle>150ms"])
        snapshot = self.await_file("trace.1.ftrace")
        self.assertTrue(self.slowest("handle", trace=snapshot)[0]["unfinished"])
        self.assertIn("had not returned", self.note(snapshot))
        self.finish(recorder)
        self.assertFalse(self.slowest("handle", trace=snapshot)[0]["unfinished"])
        self.assertEqual(self.snapshots(), [snapshot])

    def test_a_crash_of_a_child_has_one_while_the_program_runs_and_other_endings_have_none(self):
        recorder = self.start("breed", "ets_", "stay", options=["--ring", "1M"])
        snapshot = self.await_file("trace.1.ftrace")
        self.assertIn("was killed by SIGSEGV", self.note(snapshot))
        self.assertIn("killed by signal 11", self.endings(trace=snapshot))
        self.finish(recorder)
        self.assertEqual(self.snapshots(), [snapshot])

    def test_the_crash_of_the_command_is_in_the_trace_itself(self):
        self.record(program(), "die", "s", options=["--ring", "1M"], status=128 + signal.SIGSEGV)
        self.assertEqual((self.snapshots(), self.endings()), ([], ["killed by signal 11"]))

    def test_mistakes_are_named(self):
        for options, advice in ((["--trigger", "handle > 5ms"], "Add --ring"),
                                (["--max-snapshots", "3"], "Add --ring"),
                                (["--ring=1M", "--trigger", "handle"], "in quotes"),
                                (["--ring=1M", "--trigger", "> 5ms"], "in quotes"),
                                (["--ring=1M", "--trigger", "handle > 5"], "a time in ns")):
            result = self.record("touch", "ran", options=options, status=None)
            self.assertIn(advice, " ".join(result.stderr.split()))
            self.assertNotEqual(result.returncode, 0)
        self.assertFalse((self.dir / "ran").exists())
        self.assertIn("matched no function", self.trigger("1", "0", trigger="f<int> > 1s").stderr)
        self.assertIn("were excluded", self.trigger("1", "0", options=["--exclude=handle"]).stderr)


class Sharing(Flight):
    def test_a_busy_thread_leaves_the_last_events_of_a_blocked_one_and_an_ended_one(self):
        self.record(program(), "drown", options=["--ring", "64K"])
        calls = self.calls()
        self.assertEqual((calls["before"], calls["after"], calls["be_quiet"]), (2, 2, 2))
        self.assertLess(calls["busy"], 5000000)
        self.assertLess((self.dir / "trace.ftrace").stat().st_size, 68 << 10)

    def test_threads_that_outrun_the_recorder_lose_no_call(self):
        for options in (), SAMPLED:
            self.record(program(), "crowd", "16", "1000000", options=options)
            self.assertEqual(self.edges()["run_flood>flood"], 16)
            self.assertEqual(self.edges()["flood>busy"], 16_000_000)
            self.assertTrue(self.json("info")["complete"])
