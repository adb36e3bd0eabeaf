/* When Python is hooked: from its main program on under `record --guest`, and otherwise within the
 * blocks of ftrace.py, which calls the functions at the end of this file. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "common/adapter.h"
#include "common/vm.h"
#include "python/audit.h"
#include "python/frames.h"
#include "python/hooks.h"

static const struct hooks *hooks; /* NULL until the adapter is open */
static _Atomic unsigned watchers;
static char module_folder[4096]; /* where ftrace.py is, under `record --guest` */

static bool is_supported(void)
{
    return python_version() >= PYTHON_OLDEST && python_version() <= PYTHON_NEWEST;
}

static void rehearse(void *function)
{
    python_drop(PyObject_CallNoArgs(function));
}

static void start_hooks(void *unused)
{
    (void)unused;
    hooks->start();
}

static void calibrate_and_start(void)
{
    static const char program[] = "def leaf(x):\n"
                                  "    return x\n"
                                  "def run():\n"
                                  "    for x in (1,) * 20:\n"
                                  "        leaf(x); leaf(x); abs(x); leaf(x); leaf(x); abs(x)\n";
    enum { EVENTS = 2 * (1 + 20 * 6) };
    PyObject *code = Py_CompileString(program, "<ftrace>", Py_file_input), *globals = PyDict_New();
    if (code && globals && python_drop(PyEval_EvalCode(code, globals, globals)))
        adapter_calibrate(&(struct rehearsal){rehearse, start_hooks,
                                              PyDict_GetItemString(globals, "run"), EVENTS});
    else
        hooks->start();
    functions_forget_builtins();
    if (globals)
        PyDict_Clear(globals); /* or its cycle would be left for the program's gc.collect() */
    python_drop(code);
    python_drop(globals);
}

static bool open_adapter(void)
{
    if (!hooks && is_supported() && functions_open())
        hooks = python_version() < PYTHON_WITH_MONITORING ? &profile_hooks : &monitoring_hooks;
    return hooks != NULL;
}

ADAPTER_EXPORT void ftrace_python_watch(void)
{
    static bool is_calibrated;
    if (watchers++)
        return;
    if (is_calibrated || vm_is_traced((void *)PyEval_EvalCode))
        hooks->start();
    else
        calibrate_and_start();
    is_calibrated = true;
}

ADAPTER_EXPORT void ftrace_python_unwatch(void)
{
    if (--watchers)
        return;
    hooks->stop();
    frames_end_period();
}

/* The folder goes last, and only once the program asks, so a module of its own comes first. */
static void offer_module(PyObject *import)
{
    PyObject *name = PyTuple_GetItem(import, 0), *path = PySys_GetObject("path");
    if (!name || !path || python_type_of(name) != &PyUnicode_Type ||
        PyUnicode_CompareWithASCIIString(name, "ftrace") != 0) {
        PyErr_Clear();
        return;
    }
    PyObject *folder = PyUnicode_DecodeFSDefault(module_folder);
    if (!folder || PyList_Append(path, folder) < 0)
        PyErr_Clear();
    Py_DecRef(folder);
}

static void take_audit_event(const char *event, PyObject *arguments)
{
    static bool has_begun;
    if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
        if (watchers && strcmp(event, "import") == 0)
            ftrace_missed(); /* a subinterpreter */
    } else if (*module_folder && !has_begun && strncmp(event, "cpython.run_", 12) == 0) {
        has_begun = true;
        if (open_adapter())
            ftrace_python_watch();
    } else if (*module_folder && python_header_size && strcmp(event, "import") == 0) {
        offer_module(arguments);
    } else if (watchers) {
        hooks->audit(event);
    }
}

void ftrace_adapter_boot(const char *path, char **arguments)
{
    (void)arguments;
    if (!is_supported())
        return;
    snprintf(module_folder, sizeof module_folder, "%.*spython", (int)(basename(path) - path), path);
    audit_listen(take_audit_event, false);
}

/* `code` is any from ftrace.py. False if this Python cannot be traced. */
ADAPTER_EXPORT int ftrace_python_import(PyObject *code)
{
    static bool is_listening;
    if (PyInterpreterState_Get() != PyInterpreterState_Main() || !open_adapter())
        return false;
    functions_hide_file_of(code);
    if (!*module_folder && !is_listening)
        audit_listen(take_audit_event, true);
    is_listening = true;
    return true;
}

/* As ftrace_calls(), for a code object or a builtin. */
ADAPTER_EXPORT int64_t ftrace_python_calls(PyObject *callable)
{
    struct function function = python_type_of(callable) == &PyCode_Type
                                   ? functions_find_code(callable)
                                   : functions_find_builtin(callable);
    return ftrace_function_calls(function.id);
}
