"""Functions of the C library have known signatures under --libcalls."""

import re

from aarch64.emulation import GCC, RUNTIME, Emulated
from arguments.common import PROGRAMS, Address, WithValues, call
from support import ROOT

OPTIONS = ("--libcalls", "--args", "*")


class Files(WithValues):
    def check(self, *command):
        result = self.record(*command, "WORD", options=OPTIONS, env={"WORD": "found"})
        fd = int(re.fullmatch(r"-1 1 (\d+) 14 found 2\.00\n", result.stdout)[1])
        self.assertCountEqual([values for values in self.values() if values != call()], [
            call(-1, path="no such file", flags=0), call(-1, path="0x8", mode=4),
            call(fd, path="/dev/zero", flags=0), call(14, fd=fd, buf=Address(), count=14),
            call(Address(), size=10000), call(ptr=Address()), call("found", name="WORD"),
            call(len(result.stdout), format="%d %d %d %ld %s %.2f\n")])


class Library(Files):
    def test_values_have_the_same_names_with_and_without_fortification(self):
        for options in [], ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64", "-fno-plt"]:
            with self.subTest(options):
                self.check(self.build(PROGRAMS / "files.c", "-lm", *options))

    def test_what_is_missing_is_explained(self):
        program = self.build(PROGRAMS / "files.c", "-lm")
        said = self.record(program, "PATH", options=("--args", "read")).stderr
        self.assertRegex(said, "(?s)--args 'read' matched no function.*add --libcalls")
        said = self.record(program, "PATH",
                           options=("--libcalls", "--args", "read", "--args", "cbrt")).stderr
        self.assertRegex(said, "--args 'cbrt' kept no values: .* signature")
        self.assertNotIn("'read'", said)

    def test_each_signature_agrees_with_the_headers(self):
        """The compiler checks each type's class and size against the library's own prototype."""
        table = (ROOT / "runtime" / "libcalls" / "known.c").read_text()
        headers = ("dirent fcntl malloc netdb poll pthread semaphore signal stdio stdlib string "
                   "strings sys/epoll sys/file sys/ioctl sys/mman sys/select sys/sendfile "
                   "sys/socket sys/stat sys/uio sys/wait time unistd").split()
        lines = [f"#include <{name}.h>" for name in headers] + [PROTOTYPES]
        for symbols, signature in re.findall(r'\{"([^"]+)",\s+"([^"]+)"\}', table):
            types = "".join(word[0] for word in signature.split())
            lines += [f'static_assert(fits({symbol}, "{types}"), "{symbol}");'
                      for symbol in symbols.split() if not symbol.startswith("_")]
        self.assertGreater(len(lines), 150)
        self.sh(["g++", "-std=c++17", "-fsyntax-only", "-w",
                 self.write("check.cpp", "\n".join(lines))])


PROTOTYPES = """
#include <type_traits>
template <class T> constexpr bool is(char type)
{
    if constexpr (std::is_void_v<T>)
        return type == '-';
    else if (type == 's')
        return std::is_convertible_v<T, const char *>;
    else if (type == 'p')
        return sizeof(T) == 8 && (std::is_pointer_v<T> || std::is_same_v<T, pthread_t>);
    else
        return std::is_integral_v<T> && sizeof(T) == (type == 'i' || type == 'u' ? 4 : 8) &&
               std::is_signed_v<T> == (type == 'i' || type == 'l');
}
template <class... T> constexpr bool are(const char *types)
{
    return ((!*types || is<T>(*types++)) && ...) && !*types;
}
template <class R, class... P> constexpr bool fits(R (*)(P...), const char *types)
{
    return are<R, P...>(types);
}
template <class R, class... P> constexpr bool fits(R (*)(P..., ...), const char *types)
{
    return are<R, P...>(types);
}
// C++ overloads these on const.
#define memchr ((void *(*)(void *, int, size_t))memchr)
#define strchr ((char *(*)(char *, int))strchr)
#define strrchr ((char *(*)(char *, int))strrchr)
#define strstr ((char *(*)(char *, const char *))strstr)"""


class OnAarch64(Emulated, Files):
    def test_values(self):
        self.cross_build(GCC[0], PROGRAMS / "files.c", "-lm", api=False)
        self.check("qemu-aarch64", "-E", f"LD_PRELOAD={RUNTIME}", "./prog")
