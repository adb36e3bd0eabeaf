"""A user's CMake project, which should work the same however it gets ftrace."""

PROGRAM = """
static int parse(int x) { return x + 1; }
int main(void) { return parse(parse(parse(0))) != 3; }
"""

COUNTING = """
#include <ftrace.h>
static void parse(void) {}
static void noise(void) {}
int main(void)
{
    ftrace_count_begin();
    parse();
    noise();
    return ftrace_calls("parse") != 1 || ftrace_calls("noise") != FTRACE_UNKNOWN_NAME;
}
"""

LISTS = """
cmake_minimum_required(VERSION 3.21)
project(consumer C)
{get_ftrace}
enable_testing()

add_executable(app app.c)
ftrace_instrument(app)
ftrace_add_check(NAME right COMMAND app EXPECT "main -> parse == 3" EXPECT_FILE counts.txt)
ftrace_add_check(NAME wrong COMMAND app EXPECT "parse == 4" RECORD_OPTIONS --mode count)

add_executable(counting counting.c)
add_executable(counting_static counting.c)
ftrace_instrument(counting counting_static OPTIONS filter=filter.txt)
target_link_libraries(counting PRIVATE ftrace::api)
target_link_libraries(counting_static PRIVATE ftrace::api_static -static)
"""


def check_cmake_consumer(case, get_ftrace, *options):
    case.write("CMakeLists.txt", LISTS.format(get_ftrace=get_ftrace))
    case.write("app.c", PROGRAM)
    case.write("counting.c", COUNTING)
    case.write("counts.txt", "main == 1\n")
    case.write("filter.txt", "exclude=noise\n")
    case.sh(["cmake", "-S", ".", "-B", "out", "-G", "Ninja", *options])
    case.sh("cmake --build out -j2 --target app counting counting_static", timeout=800)
    case.sh("out/counting && out/counting_static")
    case.sh("cd out && ctest --no-tests=error -R '^right$'")
    failure = case.sh("cd out && ctest --output-on-failure -R '^wrong$'", status=8).stdout
    case.assertRegex(failure, r"parse == 4.*3")
