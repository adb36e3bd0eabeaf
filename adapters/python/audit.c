/* Python keeps the hook in a block from its raw allocator, and frees that at the end. But -X dev
 * and PYTHONMALLOC=debug change the allocator in between, to one that aborts on a block that is not
 * its own. So a hook that is added early has its block lent, and taken back. */
#include "python/audit.h"

#include <string.h>

static void (*listener)(const char *event, PyObject *arguments);
static PyMemAllocatorEx real;
static void *loan[8];
static bool is_lent;

static void *lend(void *context, size_t size)
{
    if (is_lent || size > sizeof loan)
        return real.malloc(context, size);
    is_lent = true;
    return loan;
}

static void take_back(void *context, void *memory)
{
    if (memory != loan)
        real.free(context, memory);
}

static int take_event(const char *event, PyObject *arguments, void *unused)
{
    (void)unused;
    if (is_lent && *event == 'c' && strcmp(event, "cpython._PySys_ClearAuditHooks") == 0) {
        PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &real);
        PyMemAllocatorEx watching = real;
        watching.free = take_back;
        PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &watching);
    } else {
        listener(event, arguments);
    }
    return 0;
}

void audit_listen(void (*hook)(const char *event, PyObject *arguments), bool has_started)
{
    listener = hook;
    if (has_started) {
        if (PySys_AddAuditHook(take_event, NULL) < 0)
            PyErr_Clear();
        return;
    }
    PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &real);
    PyMemAllocatorEx lending = real;
    lending.malloc = lend;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &lending);
    PySys_AddAuditHook(take_event, NULL);
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &real);
}
