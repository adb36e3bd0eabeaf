/* Tells the trace of jumps that pass no site: a longjmp to uninstrumented code, an exception that
 * lands there, and a switch of fibers. Stand-ins take the place of these functions in import
 * tables. */
#include <setjmp.h>
#include <string.h>

#include "callers.h"
#include "event.h"
#include "internal.h"
#include "stacks.h"

static void (*real_longjmp)(jmp_buf buffer, int value);
static void *(*real_begin_catch)(void *exception);
static void(WINAPI *real_switch)(void *fiber);
static __typeof__(RtlUnwindEx) *real_unwind;

/* Control goes on at this stack pointer, so the frames that began below it are over. */
static void resume_at(uintptr_t stack)
{
    struct thread *thread = event_logger();
    if (thread)
        event_timed_note(thread, NOTE_CATCH, event_stack_bits(stack));
    callers_unwind(os_self(), stack);
}

static void stand_in_longjmp(jmp_buf buffer, int value)
{
    callers_lose(CALLERS_JUMPED);
    resume_at(((const _JUMP_BUFFER *)buffer)->Rsp);
    real_longjmp(buffer, value);
}

static void *stand_in_begin_catch(void *exception)
{
    resume_at((uintptr_t)__builtin_dwarf_cfa());
    return real_begin_catch(exception);
}

/* With this code, GCC's unwinder goes straight to a cleanup in that frame. */
static void NTAPI stand_in_unwind(void *frame, void *target, EXCEPTION_RECORD *exception,
                                  void *value, CONTEXT *context, UNWIND_HISTORY_TABLE *history)
{
    enum { STATUS_GCC_UNWIND = 0x21474343 };
    if (exception && exception->ExceptionCode == STATUS_GCC_UNWIND)
        resume_at((uintptr_t)frame);
    real_unwind(frame, target, exception, value, context, history);
}

/* Leaves for an empty stack, which is right for a new fiber. One that has run before wakes in this
 * function, and moves on to the mark that it left. */
static void WINAPI stand_in_switch(void *fiber)
{
    stacks_are_announced = true;
    uintptr_t mark = (uintptr_t)__builtin_dwarf_cfa();
    struct thread *thread = event_logger();
    callers_lose(CALLERS_JUMPED);
    bool is_marked = thread != NULL;
    if (thread) {
        event_note(thread, NOTE_MARK, mark);
        event_fiber_switch(thread, NOTE_JUMP, 0, true);
    }
    real_switch(fiber);
    if (is_marked && (thread = event_logger()))
        event_fiber_switch(thread, NOTE_JUMP, mark, true);
}

static const struct interposed {
    const char *name;
    void *real, *stand_in;
} interposed[] = {
    {"longjmp", &real_longjmp, stand_in_longjmp},
    {"__cxa_begin_catch", &real_begin_catch, stand_in_begin_catch},
    {"RtlUnwindEx", &real_unwind, stand_in_unwind},
    {"SwitchToFiber", &real_switch, stand_in_switch},
};

/* A stand-in serves one library's function: the first that it meets. */
static void replace(void **import, const char *library, const struct interposed *function)
{
    if (*import == function->stand_in)
        return;
    HMODULE owner = GetModuleHandleA(library);
    void *real = owner ? (void *)GetProcAddress(owner, function->name) : NULL;
    if (!real || *import != real) /* not bound yet, or another tool's */
        return;
    void *chosen = InterlockedCompareExchangePointer((void **)function->real, real, NULL);
    MEMORY_BASIC_INFORMATION page;
    if ((chosen && chosen != real) || !VirtualQuery(import, &page, sizeof page))
        return;
    /* Some linkers put imports in a page of code, which other threads may be running. */
    DWORD was, code = PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    process_lock();
    if (VirtualProtect(import, sizeof *import,
                       page.Protect & code ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &was)) {
        *import = function->stand_in;
        VirtualProtect(import, sizeof *import, was, &was);
    }
    process_unlock();
}

void jumps_interpose(HMODULE image)
{
    char *base = (char *)image;
    DWORD table = image_headers(image)
                      ->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT]
                      .VirtualAddress;
    const IMAGE_IMPORT_DESCRIPTOR *library = (const void *)(base + table);
    for (; table && library->Name; library++) {
        const uint64_t *names = (const void *)(base + library->OriginalFirstThunk);
        void **imports = (void **)(base + library->FirstThunk);
        for (size_t i = 0; library->OriginalFirstThunk && names[i]; i++) {
            if (IMAGE_SNAP_BY_ORDINAL(names[i]))
                continue;
            const char *name = base + names[i] + offsetof(IMAGE_IMPORT_BY_NAME, Name);
            for (size_t which = 0; which < ARRAYSIZE(interposed); which++)
                if (strcmp(name, interposed[which].name) == 0)
                    replace(&imports[i], base + library->Name, &interposed[which]);
        }
    }
}
