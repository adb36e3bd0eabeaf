"""Records or counts the calls that a block of Python makes.

    with ftrace.profile():      # the trace goes to the recorder, or else to trace.ftrace
        work()

    with ftrace.count():        # no trace, only counts
        parse(text)
    assert ftrace.calls(tokenize) == 1
"""

import ctypes
import os
import sys
from types import FunctionType, MethodType

__all__ = ["calls", "count", "profile"]

_NOT_COUNTING = -3


class count:
    """A block whose calls, on every thread, are counted for `calls`."""

    _latest: "count | None" = None

    def __enter__(self) -> None:
        _adapter.ftrace_python_watch()
        count._latest = self
        _adapter.ftrace_count_begin()

    def __exit__(self, *exception: object) -> None:
        if count._latest is self:
            _adapter.ftrace_count_end()
        _adapter.ftrace_python_unwatch()


class profile(count):
    """A block whose calls are counted, and recorded as a region."""

    def __enter__(self) -> None:
        count.__enter__(self)
        _adapter.ftrace_start()

    def __exit__(self, *exception: object) -> None:
        _adapter.ftrace_stop()
        count.__exit__(self)


def _body(function: object) -> object:
    """What runs when the function does: a decorator's wrapper is shared by all that it wraps."""
    for _ in range(100):
        if isinstance(function, MethodType):
            function = function.__func__
        elif isinstance(function, property):
            function = function.fget
        elif hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        else:
            break
    return function.__code__ if isinstance(function, FunctionType) else function


def calls(function: object) -> int:
    """How often the function ran in the block that began last.

    It may be a function, a method, a property, a builtin, or the name of any traced function, such
    as one of a C extension that was built with the plugin.
    """
    number: int
    if isinstance(function, str):
        number = _adapter.ftrace_calls(function.encode())
    else:
        number = _adapter.ftrace_python_calls(ctypes.py_object(_body(function)))
    if number >= 0:
        return number
    if count._latest is None:
        raise RuntimeError("nothing has been counted: run the code under `with ftrace.count():`")
    if number == _NOT_COUNTING or isinstance(function, str):
        name = function if isinstance(function, str) else repr(function)
        error = RuntimeError if number == _NOT_COUNTING else LookupError
        raise error(_adapter.ftrace_calls_mismatch(name.encode(), ctypes.c_int64(0)).decode())
    raise LookupError(f"cannot count the calls of {function!r}: it is no function or builtin, or "
                      "the recorder excludes it. For a class, count its __init__.")


def _open() -> ctypes.PyDLL:
    if sys.implementation.name == "cpython" and sys.version_info >= (3, 11):
        adapter = ctypes.PyDLL(os.path.dirname(os.path.realpath(__file__)) + ".so")
        adapter.ftrace_calls.restype = adapter.ftrace_python_calls.restype = ctypes.c_int64
        adapter.ftrace_calls_mismatch.restype = ctypes.c_char_p
        # Looking a function up runs Python code, which must not happen within a block.
        for name in ("python_watch", "python_unwatch", "count_begin", "count_end", "start", "stop"):
            getattr(adapter, f"ftrace_{name}").restype = None
        if adapter.ftrace_python_import(ctypes.py_object(_open.__code__)):
            return adapter
    raise ImportError("ftrace needs the main interpreter of CPython 3.11 to 3.15")


_adapter = _open()
