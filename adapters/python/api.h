/* The part of CPython that the adapter uses. It is declared here, and uses no macro of Python.h, so
 * that one library serves every version, with or without the GIL. */
#ifndef FTRACE_PYTHON_API_H
#define FTRACE_PYTHON_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { PYTHON_OLDEST = 0x030b, PYTHON_WITH_MONITORING = 0x030c, PYTHON_NEWEST = 0x030f };

typedef struct python_object PyObject;
typedef struct python_interpreter PyInterpreterState;
typedef int (*Py_tracefunc)(PyObject *unused, PyObject *frame, int what, PyObject *argument);
typedef PyObject *(*vectorcallfunc)(PyObject *self, PyObject *const *arguments, size_t count,
                                    PyObject *keywords);

typedef struct {
    const char *ml_name;
    void *ml_meth;
    int ml_flags;
    const char *ml_doc;
} PyMethodDef;

typedef struct {
    void *ctx;
    void *(*malloc)(void *ctx, size_t size);
    void *(*calloc)(void *ctx, size_t count, size_t size);
    void *(*realloc)(void *ctx, void *memory, size_t size);
    void (*free)(void *ctx, void *memory);
} PyMemAllocatorEx;

/* As it begins in 3.11. */
typedef struct {
    void *links[3];
    volatile int _initialized; /* a thread may be listed before it is */
    int counters[6];
    void *cframe;
    Py_tracefunc c_profilefunc;
} PyThreadState;

/* What follows the header of an object, by its type. */
struct python_builtin {
    const PyMethodDef *definition;
    PyObject *self, *module, *weak_references;
    vectorcallfunc vectorcall;
};
struct python_descriptor {
    PyObject *type, *name, *qualified_name;
    const PyMethodDef *definition;
};
struct python_method {
    PyObject *function;
};
struct python_type {
    ssize_t size;
    const char *name;
    ssize_t basic_size;
};

/* A code object's spare words, one for each library that has asked. */
struct python_extras {
    ssize_t count;
    void *words[];
};

enum { METH_FASTCALL = 0x80, Py_tp_base = 48, Py_tp_methods = 64, Py_file_input = 257 };
enum { CO_GENERATOR = 0x20, CO_COROUTINE = 0x80, CO_ASYNC_GENERATOR = 0x200 };
enum { PYMEM_DOMAIN_RAW };

#pragma GCC visibility push(default)

extern const unsigned long Py_Version;
extern PyObject PyCFunction_Type, PyCMethod_Type, PyCode_Type, PyLong_Type, PyMethodDescr_Type,
    PyMethod_Type, PyType_Type, PyUnicode_Type, _Py_NoneStruct;

void Py_DecRef(PyObject *object);
void Py_IncRef(PyObject *object);
PyObject *Py_CompileString(const char *text, const char *file, int start);
char *PyBytes_AsString(PyObject *bytes);
ssize_t PyBytes_Size(PyObject *bytes);
PyObject *PyCFunction_NewEx(PyMethodDef *definition, PyObject *self, PyObject *module);
PyObject *PyCode_NewEmpty(const char *file, const char *name, int line);
PyObject *PyCode_GetCode(PyObject *code);
void PyDict_Clear(PyObject *dictionary);
PyObject *PyDict_GetItemString(PyObject *dictionary, const char *key);
PyObject *PyDict_New(void);
void PyErr_Clear(void);
PyObject *PyEval_EvalCode(PyObject *code, PyObject *globals, PyObject *locals);
PyObject *PyEval_GetFrame(void);
PyObject *PyFrame_GetCode(PyObject *frame);
int PyFrame_GetLasti(PyObject *frame);
PyInterpreterState *PyInterpreterState_Get(void);
PyInterpreterState *PyInterpreterState_Main(void);
PyThreadState *PyInterpreterState_ThreadHead(PyInterpreterState *interpreter);
int PyList_Append(PyObject *list, PyObject *item);
long PyLong_AsLong(PyObject *number);
void PyMem_GetAllocator(int domain, PyMemAllocatorEx *allocator);
void PyMem_SetAllocator(int domain, PyMemAllocatorEx *allocator);
PyObject *PyObject_CallFunction(PyObject *callable, const char *format, ...);
PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format, ...);
PyObject *PyObject_CallNoArgs(PyObject *callable);
PyObject *PyObject_GetAttrString(PyObject *object, const char *name);
int PySys_AddAuditHook(int (*hook)(const char *event, PyObject *arguments, void *), void *);
PyObject *PySys_GetObject(const char *name);
void PyThreadState_Clear(PyThreadState *thread);
void PyThreadState_Delete(PyThreadState *thread);
PyObject *PyThreadState_GetFrame(PyThreadState *thread);
uint64_t PyThreadState_GetID(PyThreadState *thread);
PyThreadState *PyThreadState_New(PyInterpreterState *interpreter);
PyThreadState *PyThreadState_Next(PyThreadState *thread);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
void *PyType_GetSlot(PyObject *type, int slot);
int PyType_IsSubtype(PyObject *type, PyObject *base);
PyObject *PyUnicode_AsEncodedString(PyObject *text, const char *encoding, const char *errors);
int PyUnicode_CompareWithASCIIString(PyObject *text, const char *other);
PyObject *PyUnicode_DecodeFSDefault(const char *path);

/* In 3.11. */
__attribute__((weak)) int _PyEval_SetProfile(PyThreadState *, Py_tracefunc, PyObject *);
__attribute__((weak)) ssize_t _PyEval_RequestCodeExtraIndex(void (*release)(void *));
__attribute__((weak)) int _PyCode_GetExtra(PyObject *code, ssize_t index, void **extra);
__attribute__((weak)) int _PyCode_SetExtra(PyObject *code, ssize_t index, void *extra);
/* The last three, from 3.12 on. */
__attribute__((
    weak)) __typeof__(_PyEval_RequestCodeExtraIndex) PyUnstable_Eval_RequestCodeExtraIndex;
__attribute__((weak)) __typeof__(_PyCode_GetExtra) PyUnstable_Code_GetExtra;
__attribute__((weak)) __typeof__(_PyCode_SetExtra) PyUnstable_Code_SetExtra;

#pragma GCC visibility pop

/* Of every object's header, which ends with the type. functions_open() measures it. */
extern size_t python_header_size;

static inline void *python_body(PyObject *object)
{
    return (char *)object + python_header_size;
}

static inline PyObject *python_type_of(PyObject *object)
{
    return ((PyObject **)python_body(object))[-1];
}

static inline unsigned python_version(void)
{
    return (unsigned)(Py_Version >> 16);
}

/* Takes the result of a call whose failure must not reach the program. True if it succeeded. */
static inline bool python_drop(PyObject *result)
{
    if (result)
        Py_DecRef(result);
    else
        PyErr_Clear();
    return result != NULL;
}

/* Likewise for a number, which is 0 on failure. */
static inline long python_take_number(PyObject *result)
{
    long number = result ? PyLong_AsLong(result) : 0;
    python_drop(result);
    return number;
}

#endif
