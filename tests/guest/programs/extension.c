/* A Python extension: each(f, n) calls f n times, through the C function visit(). */
#include <Python.h>
#include <pthread.h>

static void visit(PyObject *callback)
{
    Py_XDECREF(PyObject_CallNoArgs(callback));
}

static PyObject *each(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *callback;
    int count;
    if (!PyArg_ParseTuple(arguments, "Oi", &callback, &count))
        return NULL;
    while (count--)
        visit(callback);
    Py_RETURN_NONE;
}

static void *visit_with_lock(void *callback)
{
    PyGILState_STATE state = PyGILState_Ensure();
    visit(callback);
    PyGILState_Release(state);
    return NULL;
}

static PyObject *on_c_thread(PyObject *module, PyObject *callback)
{
    (void)module;
    pthread_t thread;
    PyThreadState *state = PyEval_SaveThread();
    pthread_create(&thread, NULL, visit_with_lock, callback);
    pthread_join(thread, NULL);
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *clear_profile(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    PyEval_SetProfile(NULL, NULL);
    Py_RETURN_NONE;
}

/* Like a binding library's, each new builtin is at the address of the one before. */
static PyObject *bind(PyObject *module, PyObject *name)
{
    static char text[16];
    static PyMethodDef definition = {text, each, METH_VARARGS, NULL};
    snprintf(text, sizeof text, "%s", PyUnicode_AsUTF8(name));
    return PyCFunction_New(&definition, module);
}

PyMODINIT_FUNC PyInit_extension(void)
{
    static PyMethodDef methods[] = {{"each", each, METH_VARARGS, NULL},
                                    {"on_c_thread", on_c_thread, METH_O, NULL},
                                    {"clear_profile", clear_profile, METH_NOARGS, NULL},
                                    {"bind", bind, METH_O, NULL},
                                    {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "extension", .m_methods = methods};
    return PyModule_Create(&module);
}
