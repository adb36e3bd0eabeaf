"""Which functions get descriptors, and what those say."""

from . import COMPILERS, Descriptor, PluginCase, for_each

CLASSES = """
volatile int sink;
struct Root { virtual ~Root() { sink = 1; } };
struct Other { virtual int get() { return 1; } virtual ~Other() = default; };
struct Middle : virtual Root, Other {
    Middle() : Middle(3) {}
    explicit Middle(int n) { for (int i = 0; i < n; i++) sink = sink * 3 + i / (sink + 7); }
    ~Middle() override { for (int i = 0; i < 3; i++) sink = sink * 5 + i / (sink + 9); }
    int get() override { return 2; }
};
struct Pad { virtual void pad() {} };
struct Last : Pad, Middle { int get() override { return 3; } };
Middle global;
int main()
{
    Root *volatile root = new Middle;
    delete root;
    Other *volatile other = new Last;
    int result = other->get();
    delete other;
    return result != 3;
}
"""

FORTRAN = """
module shapes
contains
  pure integer function square(x)
    integer, intent(in) :: x
    square = x * x
  end function
  subroutine unused()
  end subroutine
end module
program area
  use shapes
  integer :: i, total
  total = 0
  do i = 1, 10
    call add(square(i) + square(2))
  end do
  if (total /= 425) stop 1
contains
  subroutine add(n)
    integer, intent(in) :: n
    total = total + n
  end subroutine
end program
"""


class Names(PluginCase):
    @for_each(COMPILERS)
    def test_unused_functions_are_described_and_opted_out_ones_are_not(self):
        source = """static void never(void) {}
                    static inline void nor_this(void) {}
                    __attribute__((no_instrument_function)) void quiet(void) {}
                    int main(void) { quiet(); }"""
        self.assertEqual(self.compile(source).names(), {"never", "nor_this", "main"})

    @for_each(COMPILERS)
    def test_cxx_names_have_a_full_and_a_short_form(self):
        source = ("#include <string>\n"
                  "namespace n { template <class T> T twice(T x) { return x + x; }\n"
                  "struct S { int get() const { return 0; } };\n"
                  "std::string\ntagged(const char *) { return {}; } }\n"
                  "int main() { return n::twice(n::S().get()); }\n")
        file = str(self.dir / "main.cpp")
        self.assertEqual(self.compile(source, name="main.cpp").descriptors(), [
            Descriptor("int n::twice<int>(int)", "n::twice<int>", file, 2),
            Descriptor("main", "main", file, 6),
            Descriptor("n::S::get() const", "n::S::get", file, 3),
            Descriptor("n::tagged(char const*)", "n::tagged", file, 5)])

    @for_each(COMPILERS, ["-O0", "-O2", "-Os"])
    def test_variants_and_thunks_count_once(self):
        self.assertEqual(self.trace(CLASSES, name="main.cpp"), {
            "main": 1, "Middle::Middle()": 3, "Middle::Middle(int)": 3, "Middle::~Middle()": 3,
            "Root::~Root()": 3, "Last::get()": 1})

    @for_each(COMPILERS)
    def test_lambda_called_through_a_pointer_counts_once(self):
        source = "int main() { int (*volatile f)(int) = [](int x) { return x; }; f(1); f(2); }"
        self.assertEqual(sorted(self.trace(source, name="main.cpp").values()), [1, 2])

    @for_each(COMPILERS)
    def test_header_function_is_one_descriptor_and_statics_are_two(self):
        self.write("inc/h.h", "static inline int shared(void) { return 0; }\n")
        local = "static int local(void) { return shared(); }\n"
        self.write("sub/b.c", f'#include "../inc/h.h"\n{local}int b(void) {{ return local(); }}')
        source = f'#include "./inc//h.h"\n{local}int b(); int main() {{ return b() + local(); }}'
        found = [(each.name, each.file) for each in self.compile(source, "sub/b.c").descriptors()]
        self.assertEqual(found, [(name, str(self.dir / file)) for name, file in [
            ("b", "sub/b.c"), ("local", "main.c"), ("local", "sub/b.c"), ("main", "main.c"),
            ("shared", "inc/h.h")]])

    @for_each(COMPILERS)
    def test_any_bytes_survive_in_names_and_paths(self):
        name = 'a "b" %s {c|d} $é\\.c'
        binary = self.compile("int größe(void) { return 0; } int main() {}", name=name)
        self.assertIn(Descriptor("größe", "größe", str(self.dir / name), 1), binary.descriptors())

    @for_each(COMPILERS)
    def test_prefix_map_makes_objects_equal_across_folders(self):
        objects = []
        for folder in ["one", "two"]:
            self.write(f"{folder}/a.c", "int main(void) { return 0; }\n")
            self.sh(f"cd {folder} && {self.cc} -O2 $(ftrace flags) -ffile-prefix-map=$PWD=/src "
                    f"-c a.c && {self.cc} a.o -o ../prog")
            objects.append((self.dir / folder / "a.o").read_bytes())
        self.assertEqual(*objects)
        self.assertIn(b"/src/a.c\0", objects[0])

    def test_parent_of_a_linked_folder_is_that_of_its_target(self):
        header = self.write("real/h.h", "static void f(void) {}\n")
        (self.dir / "real/deep").mkdir()
        (self.dir / "link").symlink_to("real/deep")
        binary = self.compile('#include "link/../h.h"\nint main(void) {}')
        self.assertEqual(binary.descriptors()[0].file, str(header))

    @for_each(COMPILERS)
    def test_long_names_are_shortened_and_stay_distinct(self):
        stem = "x" * 70000
        binary = self.compile(f"void {stem}a(void) {{}} void {stem}b(void) {{}} int main() {{}}")
        self.assertEqual(sorted(map(len, binary.names())), [4, 65535, 65535])

    @for_each([("gfortran", None)], ["-O0", "-O2"])
    def test_fortran_has_source_names(self):
        self.assertEqual(self.compile(FORTRAN, name="main.f90").names(),
                         {"area", "square", "add", "unused"})
        self.record("./prog")
        self.assertEqual(self.calls(), {"area": 1, "square": 20, "add": 10})
