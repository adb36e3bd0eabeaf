"""`--all`, always in a pid namespace that holds only what the test started."""

import json
import subprocess
import sys

from attach.case import AttachCase, program
from support import FTRACE

ALONE = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]
# The namespace's first process. It prints what became of each program.
INSIDE = """
import json, os, signal, subprocess, sys
ftrace, traced, plain, *options = sys.argv[1:]
assert os.getpid() == 1

def start(path):
    puppet = subprocess.Popen([path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    puppet.stdout.readline()
    return puppet

def order(puppet, line):
    print(line, file=puppet.stdin, flush=True)
    assert puppet.stdout.readline() == "ok\\n"

def await_words(words):
    while words not in (line := recorder.stderr.readline()):
        assert line

puppets = {"early": start(traced), "plain": start(plain)}
order(puppets["early"], "step 7")
recorder = subprocess.Popen([ftrace, "record", "--all", *options],
                            stderr=subprocess.PIPE, text=True)
await_words("attached to")
puppets["late"] = start(traced)
await_words("a moment later")
order(puppets["early"], "step 1000")
order(puppets["late"], "step 30")
order(puppets["plain"], "burn 600000000")
order(puppets["early"], "burn 100000000")
recorder.send_signal(signal.SIGINT)
recorder.stderr.read()
assert recorder.wait() == 0
for puppet in puppets.values():
    order(puppet, "step 7")
    assert "ftrace-session" not in open(f"/proc/{puppet.pid}/maps").read()
print(json.dumps({name: puppet.pid for name, puppet in puppets.items()}))
"""


class Everyone(AttachCase):
    def setUp(self):
        super().setUp()
        if subprocess.run([*ALONE, "true"]).returncode:
            self.skipTest("this user may not make a pid namespace")

    def record_all(self, *options):
        command = [*ALONE, sys.executable, "-c", INSIDE, FTRACE, program("puppet"),
                   program("puppet", traced=False), *options]
        return json.loads(self.sh(command).stdout)

    def test_sites_give_exact_calls_and_the_rest_is_sampled(self):
        for options in (), ("--budget", "5%"):
            with self.subTest(options):
                pids = self.record_all(*options)
                self.assertEqual([self.calls("--process", pids[name])["step"]
                                  for name in ("early", "late")], [1000, 30])
                burn = self.rows("--process", pids["plain"])["burn"]
                self.assertEqual((burn["kind"], burn["calls"]), ("sampled", None))
                ranked = self.json("report", "--by", "process")["groups"]
                self.assertEqual([each["pid"] for each in ranked[:2]],
                                 [pids["plain"], pids["early"]])
                self.assertEqual([each["calls"] is None for each in ranked[:2]], [True, False])

    def test_it_ends_with_the_duration_even_if_nothing_runs(self):
        self.sh([*ALONE, "sh", "-c", "sleep 100 & ftrace record --all --duration 50ms"])
        self.assertTrue(self.json("info")["complete"])
