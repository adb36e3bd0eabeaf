/* Python 3.11 has one profile function for each thread, and a new thread has none. The frame
 * evaluator would reach them all, but it sees no builtins, and makes recursion use the C stack.
 * All of this runs under the GIL. */
#include <string.h>

#include "python/frames.h"
#include "python/hooks.h"

enum { PyTrace_CALL, PyTrace_RETURN = 3, PyTrace_C_CALL };
enum { OPCODE_YIELD_VALUE = 86 };

static bool is_setting;
/* Threads are numbered in order, so one that came and went unseen leaves a gap. */
static uint64_t newest_thread;

static int take_event(PyObject *unused, PyObject *frame, int what, PyObject *argument);

static void set_hook(PyThreadState *thread, Py_tracefunc hook)
{
    is_setting = true;
    if (_PyEval_SetProfile(thread, hook, NULL) < 0) {
        PyErr_Clear();
        ftrace_missed();
    }
    is_setting = false;
}

static void watch(PyThreadState *thread)
{
    if (thread->_initialized && !thread->c_profilefunc)
        set_hook(thread, take_event);
    else if (thread->c_profilefunc != take_event)
        ftrace_missed();
}

static PyThreadState *first_thread(void)
{
    return PyInterpreterState_ThreadHead(PyInterpreterState_Main());
}

/* The number that the next thread would have had. */
static uint64_t take_thread_number(void)
{
    PyThreadState *probe = PyThreadState_New(PyInterpreterState_Main());
    uint64_t number = PyThreadState_GetID(probe);
    PyThreadState_Clear(probe);
    PyThreadState_Delete(probe);
    return number;
}

/* The thread that starts another makes its state, and still holds the GIL as that builtin returns.
 * One that C code starts makes its own, and may have run by the time that it is found. */
static void watch_new_threads(void)
{
    uint64_t before = newest_thread, found = 0;
    for (PyThreadState *thread = first_thread(); thread; thread = PyThreadState_Next(thread)) {
        uint64_t number = PyThreadState_GetID(thread);
        if (!thread->_initialized || number <= before)
            break; /* the newest come first */
        newest_thread = number > newest_thread ? number : newest_thread;
        PyObject *frame = PyThreadState_GetFrame(thread);
        found += !frame;
        Py_DecRef(frame);
        watch(thread);
    }
    if (found != newest_thread - before)
        ftrace_missed();
}

static bool is_yielding(PyObject *frame, PyObject *code)
{
    PyObject *bytes = PyCode_GetCode(code);
    bool is_at_yield =
        bytes && (uint8_t)PyBytes_AsString(bytes)[PyFrame_GetLasti(frame)] == OPCODE_YIELD_VALUE;
    python_drop(bytes);
    return is_at_yield;
}

static void take_frame_event(PyObject *frame, int what, PyObject *result)
{
    PyObject *code = PyFrame_GetCode(frame);
    struct function function = functions_find_code(code);
    bool may_yield = function.kind == KIND_GENERATOR || function.kind == KIND_COROUTINE;
    if (what == PyTrace_CALL)
        frames_enter(code, function,
                     may_yield && PyFrame_GetLasti(frame) != (int)function.start ? frame : NULL);
    else
        frames_leave(code, may_yield && result && is_yielding(frame, code) ? frame : NULL);
    Py_DecRef(code);
}

static void leave_builtin(void)
{
    frames_leave_builtin();
    PyThreadState *newest = first_thread();
    if (newest->_initialized && PyThreadState_GetID(newest) > newest_thread)
        watch_new_threads();
}

static int take_event(PyObject *unused, PyObject *frame, int what, PyObject *argument)
{
    (void)unused;
    if (what == PyTrace_CALL || what == PyTrace_RETURN)
        take_frame_event(frame, what, argument);
    else if (what == PyTrace_C_CALL)
        frames_enter_builtin(functions_find_builtin(argument));
    else
        leave_builtin();
    return 0;
}

static void start(void)
{
    newest_thread = take_thread_number();
    for (PyThreadState *thread = first_thread(); thread; thread = PyThreadState_Next(thread))
        watch(thread);
}

static void check_threads(void)
{
    uint64_t number = take_thread_number();
    if (number != newest_thread + 1)
        ftrace_missed();
    newest_thread = number;
}

static void stop(void)
{
    check_threads();
    for (PyThreadState *thread = first_thread(); thread; thread = PyThreadState_Next(thread))
        if (thread->c_profilefunc == take_event)
            set_hook(thread, NULL);
}

/* PyEval_SetProfile() raises the event of sys.setprofile() too. */
static void audit(const char *event)
{
    if (strcmp(event, "sys.setprofile") == 0 && !is_setting)
        ftrace_missed();
    else if (strcmp(event, "cpython.PyInterpreterState_Clear") == 0)
        check_threads();
}

const struct hooks profile_hooks = {start, stop, audit};
