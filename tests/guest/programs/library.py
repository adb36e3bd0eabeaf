"""Exercises the standard library. With an argument, prints cProfile's counts of that as JSON."""

import ast
import cProfile
import difflib
import inspect
import json
import sys
import textwrap
import types

SOURCE = inspect.getsource(textwrap)


def work():
    again = ast.unparse(ast.parse(SOURCE))
    changes = list(difflib.unified_diff(SOURCE.splitlines(), again.splitlines()))
    return textwrap.fill(" ".join(changes))


work()  # fills the caches
if sys.argv[1:]:
    profiler = cProfile.Profile()
    profiler.enable()
    work()
    profiler.disable()
    # cProfile counts each resumption of a generator as a call.
    print(json.dumps([[entry.code.co_qualname, entry.code.co_filename, entry.code.co_firstlineno,
                       None if entry.code.co_flags & inspect.CO_GENERATOR else entry.callcount]
                      if isinstance(entry.code, types.CodeType) else
                      [entry.code, "[C]", 0, entry.callcount] for entry in profiler.getstats()]))
else:
    import ftrace
    with ftrace.profile():
        work()
