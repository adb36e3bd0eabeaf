/* From Python 3.12, sys.monitoring reports the calls of every thread to each of six tools. The
 * adapter is one, and takes another number whenever the program asks about the one that it has. */
#include <stdlib.h>
#include <string.h>

#include "python/frames.h"
#include "python/hooks.h"

enum { NO_TOOL = -1, TOOLS = 6 };

static PyObject *monitoring, *get_events; /* the second outlives the module's contents */
static long wanted_events;
static _Atomic int tool = NO_TOOL;

static void take_tool(int avoided);
static void free_tool(int number);

/* Every event passes the code and an offset first. None is immortal, so it needs no reference. */
#define CALLBACK(name, action)                                                   \
    static PyObject *name(PyObject *self, PyObject *const *passed, size_t count, \
                          PyObject *keywords)                                    \
    {                                                                            \
        (void)self, (void)passed, (void)count, (void)keywords;                   \
        action;                                                                  \
        return &_Py_NoneStruct;                                                  \
    }

static bool is_our_number(PyObject *argument)
{
    PyObject *type = python_type_of(argument);
    if (!PyType_IsSubtype(type, &PyLong_Type))
        return false;
    long number = PyLong_AsLong(argument);
    PyErr_Clear();
    return number == tool && number != NO_TOOL;
}

static void take_call(PyObject *callable, PyObject *first_argument)
{
    struct function function = functions_find_builtin(callable);
    frames_enter_builtin(function);
    if (function.kind == KIND_MONITORING && is_our_number(first_argument)) {
        int old = tool;
        take_tool(old);
        free_tool(old);
    }
}

CALLBACK(on_start, frames_enter(passed[0], functions_find_code(passed[0]), NULL))
CALLBACK(on_resume, frames_enter(passed[0], functions_find_code(passed[0]), PyEval_GetFrame()))
CALLBACK(on_return, frames_leave(passed[0], NULL))
CALLBACK(on_yield, frames_leave(passed[0], PyEval_GetFrame()))
CALLBACK(on_call, take_call(passed[2], passed[3]))
CALLBACK(on_builtin_return, frames_leave_builtin())

static const struct {
    const char *name;
    vectorcallfunc callback;
} events[] = {
    {"PY_START", on_start},   {"PY_RESUME", on_resume},        {"PY_THROW", on_resume},
    {"PY_RETURN", on_return}, {"PY_UNWIND", on_return},        {"PY_YIELD", on_yield},
    {"CALL", on_call},        {"C_RETURN", on_builtin_return}, {"C_RAISE", on_builtin_return},
};

static long event_bit(const char *name)
{
    PyObject *all = PyObject_GetAttrString(monitoring, "events");
    long bit = python_take_number(all ? PyObject_GetAttrString(all, name) : NULL);
    python_drop(all);
    return bit;
}

/* A builtin's usual entry checks the depth of recursion, and would raise an error in the program
 * near the limit. So the callback takes the entry's place. */
static PyObject *make_callback(vectorcallfunc callback)
{
    static PyMethodDef definition = {"ftrace", (void *)abort, METH_FASTCALL, NULL};
    PyObject *builtin = PyCFunction_NewEx(&definition, NULL, NULL);
    if (builtin)
        ((struct python_builtin *)python_body(builtin))->vectorcall = callback;
    return builtin;
}

/* Sets or clears all of a tool's callbacks and events. */
static bool set_callbacks(int number, bool is_on)
{
    long mask = 0;
    bool is_done = true;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        long bit = event_bit(events[i].name);
        mask |= is_on ? bit : 0;
        is_done &= python_drop(
            PyObject_CallMethod(monitoring, "register_callback", is_on ? "ilN" : "ilO", number, bit,
                                is_on ? make_callback(events[i].callback) : &_Py_NoneStruct));
    }
    return python_drop(PyObject_CallMethod(monitoring, "set_events", "il", number, mask)) &&
           is_done;
}

static long read_events(void)
{
    return python_take_number(PyObject_CallFunction(get_events, "i", tool));
}

/* 3 and 4 have no owner by convention. */
static void take_tool(int avoided)
{
    int found = NO_TOOL;
    for (int i = 0; i < TOOLS && found == NO_TOOL; i++) {
        int number = (4 + TOOLS - i) % TOOLS;
        if (number != avoided &&
            python_drop(PyObject_CallMethod(monitoring, "use_tool_id", "is", number, "ftrace")))
            found = number;
    }
    tool = found;
    if (found == NO_TOOL || !set_callbacks(found, true))
        ftrace_missed();
    wanted_events = read_events();
}

static void free_tool(int number)
{
    set_callbacks(number, false);
    python_drop(PyObject_CallMethod(monitoring, "free_tool_id", "i", number));
}

/* C code can reach our tool without a call that we see. */
static void check_tool(void)
{
    if (tool != NO_TOOL && read_events() != wanted_events)
        ftrace_missed();
}

static void start(void)
{
    if (!monitoring) {
        monitoring = PySys_GetObject("monitoring");
        get_events = monitoring ? PyObject_GetAttrString(monitoring, "get_events") : NULL;
        Py_IncRef(monitoring);
    }
    if (get_events)
        take_tool(NO_TOOL);
    else
        ftrace_missed();
}

static void stop(void)
{
    check_tool();
    if (tool != NO_TOOL)
        free_tool(tool);
    tool = NO_TOOL;
}

static void audit(const char *event)
{
    if (strcmp(event, "cpython.PyInterpreterState_Clear") == 0)
        check_tool();
}

const struct hooks monitoring_hooks = {start, stop, audit};
