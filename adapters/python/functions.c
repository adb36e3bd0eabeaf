#include "python/functions.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/adapter.h"
#include "common/table.h"

enum { OPCODE_RESUME = 151 }; /* in 3.11 */

size_t python_header_size;
static char own_file[4096];

static struct {
    ssize_t index;
    size_t place; /* the word of a code object that points to its struct python_extras */
    __typeof__(_PyCode_GetExtra) *get;
    __typeof__(_PyCode_SetExtra) *set;
} extra;

union packed {
    struct function function;
    void *word;
};
_Static_assert(sizeof(union packed) == sizeof(void *), "a function fits a word");

/* A binding library frees its definitions, so one is known by its code and name as well. */
struct builtin {
    struct function function;
    const void *code;
    char name[];
};

/* By definition and type. Each thread has its own, since there may be no GIL. */
static _Thread_local struct table builtins;
static pthread_key_t builtins_owner;

static void free_builtins(void *table)
{
    table_free(table, free);
}

void functions_forget_builtins(void)
{
    free_builtins(&builtins);
}

/* It is among the last before the bytecode. */
static bool find_extras(void)
{
    PyObject *code = PyCode_NewEmpty("", "", 0);
    size_t end = ((const struct python_type *)python_body(&PyCode_Type))->basic_size / sizeof code;
    void *before[4], **last = code ? (void **)code + end - 4 : NULL;
    if (code && memcpy(before, last, sizeof before) && extra.set(code, extra.index, &extra) == 0)
        for (size_t i = 0; i < 4; i++)
            extra.place = last[i] != before[i] ? end - 4 + i : extra.place;
    return python_drop(code) && extra.place;
}

/* Python makes room for every library, and then calls each one's destructor as the code dies. One
 * that never touched this code does not expect that, so the room that is not ours is given up. */
static void set_extra(PyObject *code, void *word)
{
    struct python_extras **extras = (struct python_extras **)code + extra.place;
    bool is_first = !*extras;
    if (extra.set(code, extra.index, word) < 0)
        PyErr_Clear();
    else if (is_first)
        (*extras)->count = extra.index + 1;
}

bool functions_open(void)
{
    static PyMethodDef probe = {"probe", (void *)abort, METH_FASTCALL, NULL};
    PyObject *builtin = PyCFunction_NewEx(&probe, NULL, NULL);
    void **words = (void **)builtin;
    for (size_t i = 1; builtin && !python_header_size && i < 6; i++)
        if (words[i] == &PyCFunction_Type && words[i + 1] == &probe)
            python_header_size = (i + 1) * sizeof *words;
    if (!python_drop(builtin) || !python_header_size)
        return false;
    bool is_old = python_version() < PYTHON_WITH_MONITORING;
    extra.index =
        is_old ? _PyEval_RequestCodeExtraIndex(NULL) : PyUnstable_Eval_RequestCodeExtraIndex(NULL);
    extra.get = is_old ? _PyCode_GetExtra : PyUnstable_Code_GetExtra;
    extra.set = is_old ? _PyCode_SetExtra : PyUnstable_Code_SetExtra;
    return extra.index >= 0 && find_extras() &&
           pthread_key_create(&builtins_owner, free_builtins) == 0;
}

/* A path that is not UTF-8 gets its own bytes back. */
static void copy_text(char *to, size_t size, PyObject *text)
{
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape") : NULL;
    if (text && !bytes) {
        PyErr_Clear();
        bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    }
    snprintf(to, size, "%s", bytes ? PyBytes_AsString(bytes) : "?");
    python_drop(bytes);
}

static void read_text(char *to, size_t size, PyObject *code, const char *field)
{
    PyObject *text = PyObject_GetAttrString(code, field);
    copy_text(to, size, text);
    python_drop(text);
}

static int read_number(PyObject *code, const char *field)
{
    return (int)python_take_number(PyObject_GetAttrString(code, field));
}

void functions_hide_file_of(PyObject *code)
{
    read_text(own_file, sizeof own_file, code, "co_filename");
}

static uint32_t find_start(PyObject *code)
{
    PyObject *bytes = PyCode_GetCode(code);
    uint32_t at = 0;
    while (bytes && at < PyBytes_Size(bytes) &&
           (uint8_t)PyBytes_AsString(bytes)[at] != OPCODE_RESUME)
        at += 2;
    python_drop(bytes);
    return at;
}

static struct function define_code(PyObject *code)
{
    char name[NAME_SIZE], file[sizeof own_file];
    read_text(name, sizeof name, code, "co_qualname");
    read_text(file, sizeof file, code, "co_filename");
    if (*own_file && strcmp(file, own_file) == 0)
        return (struct function){.is_known = true, .kind = KIND_OWN};
    int flags = read_number(code, "co_flags");
    struct function function = {
        .id = adapter_define(name, file, read_number(code, "co_firstlineno")),
        .is_known = true,
        .kind = flags & CO_COROUTINE                          ? KIND_COROUTINE
                : flags & (CO_GENERATOR | CO_ASYNC_GENERATOR) ? KIND_GENERATOR
                                                              : KIND_PLAIN,
    };
    if (function.kind != KIND_PLAIN && python_version() < PYTHON_WITH_MONITORING)
        function.start = find_start(code);
    return function;
}

struct function functions_find_code(PyObject *code)
{
    union packed packed = {.word = NULL};
    extra.get(code, extra.index, &packed.word);
    if (packed.word)
        return packed.function;
    packed.function = define_code(code);
    /* Without the GIL, two threads must not set it at once. One that loses sets it another time. */
    static atomic_flag is_setting;
    if (!atomic_flag_test_and_set(&is_setting)) {
        set_extra(code, packed.word);
        atomic_flag_clear(&is_setting);
    }
    return packed.function;
}

/* The name of the type, or of its base, that has this method. NULL if none has. */
static const char *find_owner(PyObject *type, const PyMethodDef *definition)
{
    for (; type; type = PyType_GetSlot(type, Py_tp_base))
        for (const PyMethodDef *at = PyType_GetSlot(type, Py_tp_methods); at && at->ml_name; at++)
            if (at == definition)
                return ((const struct python_type *)python_body(type))->name;
    return NULL;
}

/* `self` may be an instance, a module or, for a class method, a type. */
static struct function define_builtin(const PyMethodDef *definition, PyObject *type, PyObject *self,
                                      PyObject *module)
{
    char name[2 * NAME_SIZE], module_name[NAME_SIZE];
    const char *owner = find_owner(type, definition);
    if (!owner && self && PyType_IsSubtype(type, &PyType_Type))
        owner = find_owner(self, definition);
    if (!owner && module && python_type_of(module) == &PyUnicode_Type) {
        copy_text(module_name, sizeof module_name, module);
        owner = strcmp(module_name, "builtins") != 0 ? module_name : NULL;
    }
    snprintf(name, sizeof name, "%s%s%s", owner ? owner : "", owner ? "." : "",
             definition->ml_name);
    return (struct function){
        .id = adapter_define(name, ADAPTER_C_FILE, 0),
        .is_known = true,
        .kind = strcmp(name, "_contextvars.Context.run") == 0   ? KIND_CONTEXT_RUN
                : owner && strcmp(owner, "sys.monitoring") == 0 ? KIND_MONITORING
                                                                : KIND_BUILTIN,
    };
}

static struct function find_builtin(const PyMethodDef *definition, PyObject *type, PyObject *self,
                                    PyObject *module)
{
    uint64_t *slot = table_at(&builtins, table_mix((uintptr_t)definition, (uintptr_t)type));
    struct builtin *builtin = (struct builtin *)(uintptr_t)*slot;
    if (!builtin || builtin->code != definition->ml_meth ||
        strcmp(builtin->name, definition->ml_name) != 0) {
        size_t size = strlen(definition->ml_name) + 1;
        builtin = reallocate(builtin, sizeof *builtin + size);
        *slot = (uintptr_t)builtin;
        builtin->code = definition->ml_meth;
        memcpy(builtin->name, definition->ml_name, size);
        builtin->function = define_builtin(definition, type, self, module);
        pthread_setspecific(builtins_owner, &builtins);
    }
    return builtin->function;
}

struct function functions_find_builtin(PyObject *callable)
{
    if (python_type_of(callable) == &PyMethod_Type)
        callable = ((const struct python_method *)python_body(callable))->function;
    PyObject *type = python_type_of(callable);
    if (type == &PyMethodDescr_Type) {
        const struct python_descriptor *descriptor = python_body(callable);
        return find_builtin(descriptor->definition, descriptor->type, NULL, NULL);
    }
    if (type != &PyCFunction_Type && type != &PyCMethod_Type)
        return (struct function){0};
    const struct python_builtin *builtin = python_body(callable);
    return find_builtin(builtin->definition, builtin->self ? python_type_of(builtin->self) : NULL,
                        builtin->self, builtin->module);
}
