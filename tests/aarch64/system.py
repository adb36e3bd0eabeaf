"""A whole aarch64 machine under QEMU, with Debian's kernel and no network. User-mode QEMU has no
ptrace, no perf events and no MADV_WIPEONFORK, so what needs those is recorded here."""

import io
import os
import shlex
import subprocess
import tarfile
import threading
from pathlib import Path

from aarch64.cross_build import FOLDER, LIBRARY_PATH, SYSROOT, TREE, build_project
from aarch64.emulation import CLANG, GCC, TRIPLE, Emulated
from support import PLUGIN, run

LIBC = Path("/usr") / TRIPLE / "lib"
MODULES = ["virtio_ring", "virtio", "virtio_mmio", "virtio_console"]
# A request is a size and an archive of a folder. So is the answer, once its `.run` has run there.
INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in {' '.join(MODULES)}; do insmod /$module.ko || exit; done
export PATH={TREE}/bin:/bin
until [ -e /dev/vport*p1 ]; do sleep 0.1; done
exec 3<>$(echo /dev/vport*p1)
echo ready >&3
while read size folder <&3; do
    mkdir -p "$folder" && cd "$folder" && head -c $size <&3 | tar x
    sh .run >.out 2>.err 3>&- </dev/null; echo $? >.status
    tar cf /answer . && stat -c %s /answer >&3 && cat /answer >&3
    cd / && rm -r "$folder"
done
"""


def libraries_of(file):
    """Every library that the loader will look for, and where it is here."""
    found, todo = {}, [file]
    while todo:
        for line in run(["objdump", "-p", todo.pop()]).stdout.splitlines():
            if "NEEDED" in line and (name := line.split()[1]) not in found:
                found[name] = next(path for folder in [LIBC, *LIBRARY_PATH.split(":")]
                                   if (path := Path(folder) / name).exists())
                todo.append(found[name])
    return found


def make_initrd():
    root = FOLDER / "initrd"
    files = {"bin/busybox": SYSROOT / "bin" / "busybox"}
    for program in TREE / "bin" / "ftrace", LIBC / "libstdc++.so.6":
        files.update({f"lib/{name}": path for name, path in libraries_of(program).items()})
    files["lib/libstdc++.so.6"] = LIBC / "libstdc++.so.6"
    files.update({f"{name}.ko": next(SYSROOT.rglob(f"{name}.ko")) for name in MODULES})
    runtime = TREE / "lib" / "ftrace" / "libftrace.so"
    files.update({str(path)[1:]: path for path in (TREE / "bin" / "ftrace", runtime)})
    run(["rm", "-rf", root])
    for name, path in files.items():
        run(["install", "-D", path, root / name])
    # Programs are linked against the cross build's copy of the runtime.
    linked = root / str(PLUGIN.parent)[1:] / TRIPLE
    linked.mkdir(parents=True)
    (linked / runtime.name).symlink_to(runtime)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    run("find . | cpio -o -H newc >../initrd.cpio", cwd=root)
    return FOLDER / "initrd.cpio"


class Machine:
    def __init__(self):
        build_project()
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", "-M", "virt", "-cpu", "max,pauth-impdef=on", "-smp", "2",
             "-m", "2G", "-nodefaults", "-display", "none", "-no-reboot",
             "-kernel", next(SYSROOT.glob("boot/vmlinuz*")), "-initrd", make_initrd(),
             "-append", "console=ttyAMA0 quiet panic=-1", "-serial", f"file:{FOLDER}/console",
             "-device", "virtio-serial-device", "-chardev", "stdio,id=port,signal=off",
             "-device", "virtserialport,chardev=port"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.read_line()

    def stop(self):
        self.qemu.kill()
        self.qemu.communicate()

    def read_line(self):
        watchdog = threading.Timer(600, self.qemu.kill)
        watchdog.start()
        line = self.qemu.stdout.readline()
        watchdog.cancel()
        assert line, f"the machine stopped:\n{(FOLDER / 'console').read_text()[-2000:]}"
        return line

    def run(self, command, folder):
        """Runs a shell line in a copy of the folder, and brings back what it leaves there."""
        (folder / ".run").write_text(command)
        request = io.BytesIO()
        with tarfile.open(fileobj=request, mode="w") as archive:
            archive.add(folder, ".")
        self.qemu.stdin.write(b"%d %s\n" % (request.tell(), os.fsencode(folder)))
        self.qemu.stdin.write(request.getvalue())
        self.qemu.stdin.flush()
        answer = self.qemu.stdout.read(int(self.read_line()))
        with tarfile.open(fileobj=io.BytesIO(answer)) as archive:
            archive.extractall(folder)
        status, out, err = ((folder / name).read_text(errors="replace")
                            for name in (".status", ".out", ".err"))
        return subprocess.CompletedProcess(command, int(status), out, err)


class OnMachine(Emulated):
    """Put first among a test's bases, it builds for aarch64 and records on `machine`."""
    machine = None

    def there(self, command, status=0):
        result = self.machine.run(command, self.dir)
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stderr}")
        return result

    def build(self, *arguments, cc="gcc", output="prog", api=False):
        cross = dict(zip(("gcc", "g++", "clang-19", "clang++-19"), GCC + CLANG))
        self.cross_build(cross[cc], *arguments, output=output, api=api)
        return self.dir / output

    def record(self, *command, options=(), output="trace.ftrace", status=0):
        words = ["ftrace", "record", "-o", output, *options, "--", *command]
        return self.there(shlex.join(map(str, words)), status)
