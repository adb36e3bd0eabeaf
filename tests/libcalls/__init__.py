"""Programs that call a library which was built without the plugin."""

from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
LIBRARY = ("-O2", "-shared", "-fPIC", PROGRAMS / "library.c", "-o", "liblibrary.so",
           f"-Wl,--version-script={PROGRAMS / 'library.map'}")
LINK = ("-L.", "-llibrary", "-Wl,-rpath,$ORIGIN")

# What calls.c does, apart from what a compiler may add or fold.
CALLS = {
    "in_a_loop>twice": 750, "in_a_loop>picked": 250, "at_the_tail>thrice": 1, "main>each": 1,
    "each>visit": 5, "visit>thrice": 5, "main>edition": 2, "main>twice_inside": 1,
    "on_the_stack>reversed": 1, "on_the_stack>sum_of_pairs": 1, "parse>malloc": 3, "parse>free": 3,
    "parse>strlen": 3, "pointers_are_equal>address_of_twice": 1, "pointers_are_equal>dlsym": 1,
    "keeps_errno>close": 1, "calls_and_keeps>twice": 10, "calls_and_keeps>address_of_twice": 1,
    "main>printf": 3,
}
CALLS_OUTPUT = "625500 3 1595.0\n35 1 2 9\n1 90 1 -1\n"

# And control.cpp. Each call of twice() follows a call that was left without a return.
CONTROL = {
    "catches>each": 1, "each>passes_on": 1, "passes_on>each": 1, "each>throws": 1,
    "throws>__cxa_throw": 1, "catches>twice": 1, "catches_the_librarys>twice": 1,
    "lands>each": 1, "each>jumps": 1, "jumps>longjmp": 1, "lands>twice": 1, "blocks>read": 1,
    "cancels>pthread_join": 1, "borrows>vfork": 1, "borrows>waitpid": 1, "forks>fork": 1,
    "forks>twice": 1, "switches>each": 1, "each>resumes": 3, "on_a_fiber>each": 1,
    "each>yields": 2, "each>prints_frames": 2, "prints_frames>backtrace": 2, "main>printf": 8,
}


def among(edges, expected):
    """The counts of the expected edges, and of any other that leads to the test's library."""
    ours = ("twice", "thrice", "picked", "each")
    return {edge: calls for edge, calls in edges.items()
            if edge in expected or edge.split(">")[-1] in ours}
