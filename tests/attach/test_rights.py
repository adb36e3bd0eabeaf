"""Who may attach to what, and what the others are told."""

import os
import shutil
import signal
import subprocess
import unittest

from attach.case import AttachCase, children_of, own_code, program, status_of, wait_until
from support import BUILD, FTRACE

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
needs_root = unittest.skipIf(os.geteuid(), "it takes root to be two users, or to make namespaces")


class Refusals(AttachCase):
    def refusal(self, pid, *prefix, ftrace=FTRACE, **options):
        self.write("trace.ftrace", "earlier").chmod(0o666)
        said = self.sh([*prefix, ftrace, "record", "-p", pid], status=125, **options).stderr
        self.assertEqual((self.dir / "trace.ftrace").read_text(), "earlier")
        return said

    def public_ftrace(self):
        self.dir.chmod(0o777)
        for path in "bin/ftrace", "lib/ftrace/libftrace.so":
            (self.dir / path).parent.mkdir(parents=True)
            shutil.copy(BUILD / path, self.dir / path)
        return self.dir / "bin/ftrace"

    def test_what_is_not_a_running_process(self):
        puppet = self.start(program("puppet"))
        thread = max(os.listdir(f"/proc/{puppet.pid}/task"), key=lambda tid: int(tid) != puppet.pid)
        self.assertIn(f"its process, {puppet.pid}", self.refusal(thread))
        self.assertIn("no such process", self.refusal(f"{puppet.pid},{2 ** 31 - 1}"))
        self.assertEqual(*own_code(puppet.pid))
        puppet.send_signal(signal.SIGSTOP)
        wait_until(lambda: status_of(puppet.pid, "State") == "T", "it stopped")
        self.assertIn(f"kill -CONT {puppet.pid}", self.refusal(puppet.pid))
        puppet.kill()
        wait_until(lambda: status_of(puppet.pid, "State") == "Z" and
                   status_of(puppet.pid, "Threads") == "1", "it ended")
        self.assertIn("has ended", self.refusal(puppet.pid))

    def test_a_second_recorder_leaves_the_first_alone(self):
        puppet = self.start(program("puppet"))
        with self.attached(puppet.pid, "-o", "first.ftrace"):
            self.assertIn("being recorded already", self.refusal(puppet.pid))
            self.order(puppet, "step 4")
        self.assertEqual(self.calls(trace="first.ftrace")["step"], 4)

    def test_a_debugger_is_named(self):
        tracer = self.start("strace", "-o", "/dev/null", program("witness"), "read")
        self.assertIn(f"traced by strace (pid {tracer.pid})",
                      self.refusal(children_of(tracer.pid)[0]))
        tracer.stdin.write("\n")
        tracer.stdin.flush()
        self.assertEqual(tracer.wait(), 0)

    def test_a_sandbox_of_the_recorders(self):
        puppet = self.start(program("puppet"))
        for action in "kill", "fail":
            self.assertIn("seccomp filter forbids ftrace", self.refusal(
                puppet.pid, program("sandbox", traced=False), "ptrace", action))

    @needs_root
    def test_a_sandbox_of_the_programs_is_refused_only_if_it_would_object(self):
        sandbox = program("sandbox", traced=False)
        puppet = self.start(sandbox, "socketpair", "kill", program("puppet"))
        self.assertRegex(self.refusal(puppet.pid), r"seccomp filter (forbids socketpair|, which)")
        self.order(puppet, "step 1")
        if status_of(os.getpid(), "Seccomp") != "0":
            self.skipTest("filters cannot be read from inside a sandbox")
        puppet = self.start(sandbox, "reboot", "kill", program("puppet"))
        with self.attached(puppet.pid):
            self.order(puppet, "step 3")
        self.assertEqual(self.calls()["step"], 3)

    @needs_root
    def test_root_attaches_to_any_user_and_a_user_only_to_their_own(self):
        ftrace = self.public_ftrace()
        roots = self.start(program("puppet"))
        self.assertRegex(self.refusal(roots.pid, ftrace=ftrace, **NOBODY),
                         r"another user, root \(uid 0\). Run ftrace with sudo")
        theirs = self.start(program("puppet"), **NOBODY)
        with self.attached(theirs.pid, "--budget", "5%"):
            self.order(theirs, "step 3")
        self.assertEqual(self.calls()["step"], 3)
        if os.path.exists("/proc/sys/kernel/yama") and \
                self.sh("cat /proc/sys/kernel/yama/ptrace_scope").stdout != "0\n":
            self.assertIn("ptrace_scope", self.refusal(theirs.pid, ftrace=ftrace, **NOBODY))
            return
        with self.attached(theirs.pid, "-o", "theirs.ftrace", ftrace=ftrace, **NOBODY):
            self.order(theirs, "step 5")
        self.assertEqual(self.edges(trace="theirs.ftrace")["serve>obey"], 1)


class Containers(AttachCase):
    @needs_root
    def test_root_attaches_into_other_mounts_pids_and_ipc(self):
        (self.dir / "inside").mkdir()
        script = (f"mount -t tmpfs none inside && cp {program('puppet')} inside/boxed && "
                  f"mount -t tmpfs none {BUILD} && exec inside/boxed")
        unshare = ["unshare", "--mount", "--pid", "--ipc", "--net", "--mount-proc", "--kill-child"]
        if subprocess.run([*unshare, "true"]).returncode:
            self.skipTest("namespaces cannot be made here")
        puppet = self.start(*unshare, "sh", "-c", script)
        pid, = children_of(puppet.pid)
        for options in (), ("--budget", "1%"):
            with self.attached(pid, *options) as recorder:
                self.order(puppet, "step 100000", "work 20", "fork 3", "burn 50000000")
            self.assertEqual(self.calls()["step"], 100023)
            self.assertEqual(self.calls("--thread", pid)["step"], 100000)
            self.assertEqual(self.edges()["serve>obey"], 4)
            self.assertEqual([name for name in self.rows() if "boxed" in name], [])
        self.assertIn("samples", recorder.said)
        self.assertNotIn(" 0 samples", recorder.said)
