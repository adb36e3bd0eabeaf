"""The Debian package, installed in a mount namespace so that the machine does not change."""

import os

from support import BUILD, COMPILERS, Case

from .consumer import PROGRAM

SCRIPT = """
for top in usr var; do
    mkdir $top $top.work
    mount -t overlay overlay /$top \\
        -o userxattr,lowerdir=/$top,upperdir=$PWD/$top,workdir=$PWD/$top.work
done
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
dpkg --no-triggers --install ftrace_*.deb
for cc; do
    $cc -O2 -fplugin=ftrace.so app.c -o app
    ftrace record -o $cc.ftrace -- ./app
done
dpkg --no-triggers --purge ftrace
test ! -e /usr/lib/ftrace
"""


class Deb(Case):
    def test_the_flag_needs_no_path_once_the_package_is_installed(self):
        self.sh(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.dir])
        self.assertIn("libzstd", self.sh("dpkg-deb --field ftrace_*.deb Depends").stdout)
        self.write("app.c", PROGRAM)
        compilers = [cc for cc, _ in COMPILERS]
        # Root needs no user namespace, and in a chroot may not make one.
        as_root = ["--map-root-user"] if os.geteuid() else []
        self.sh(["unshare", *as_root, "--mount", "sh", "-ec", SCRIPT, "sh", *compilers])
        for cc in compilers:
            self.assertEqual(self.calls(trace=f"{cc}.ftrace"), {"main": 1, "parse": 3})
