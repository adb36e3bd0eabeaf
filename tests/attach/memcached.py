"""Debian's memcached with one slow key, on loopback, and a client that keeps it busy."""

import contextlib
import os
import shutil
import socket
import subprocess
from collections import namedtuple

from attach.case import PROGRAMS, program, wait_until
from support import PLUGIN, debian, run

Tally = namedtuple("Tally", "requests failures")


def build():
    """By its own makefile, with the one flag. It is kept until the plugin changes."""
    source = debian.source("memcached")
    folder = source.with_name("traced")
    server = folder / "memcached"
    newest = max(path.stat().st_mtime for path in PLUGIN.parent.glob("ftrace*.so"))
    if not server.exists() or server.stat().st_mtime < newest:
        if not (folder / "Makefile").exists():
            shutil.copytree(source, folder, dirs_exist_ok=True)
            run("[ -x configure ] || ./autogen.sh; ./configure --disable-docs --disable-coverage",
                cwd=folder)
        run(["gcc", "-O2", f"-fplugin={PLUGIN}", "-c", PROGRAMS / "slow_key.c"], cwd=folder)
        run("rm -f memcached memcached-*.o", cwd=folder)
        run(["make", "-j2", "memcached", f"CFLAGS=-O2 -pthread -fplugin={PLUGIN}",
             "LDFLAGS=slow_key.o -Wl,--wrap=assoc_find"], cwd=folder, timeout=900)
    return server


class Server:
    def __init__(self, process, port):
        self.process, self.port, self.client = process, port, None

    def tally(self):
        print(file=self.client.stdin, flush=True)
        return Tally(*map(int, self.client.stdout.readline().split()))

    def ask(self, request):
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(request)
            return connection.makefile("rb").readline()


@contextlib.contextmanager
def serving(folder, threads, connections):
    """The kernel chooses the port, and the server says which."""
    ports = folder / "ports"
    ports.unlink(missing_ok=True)
    with contextlib.ExitStack() as processes:
        def start(*command, **options):
            process = processes.enter_context(subprocess.Popen(list(map(str, command)), **options))
            processes.callback(process.kill)
            return process

        process = start(build(), "-l", "127.0.0.1", "-p", -1, "-U", 0, "-t", threads,
                        *([] if os.geteuid() else ["-u", "root"]),
                        env={"MEMCACHED_PORT_FILENAME": str(ports)})
        wait_until(ports.exists, "memcached listened")
        server = Server(process, int(ports.read_text().split()[2]))
        server.client = start(program("load", traced=False), server.port, connections, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        wait_until(lambda: server.tally().requests, "it answered")
        yield server
