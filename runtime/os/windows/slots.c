/* Thread-local storage, in the system's own slots. */
#include "internal.h"
#include "loss.h"

uint32_t self_slot;

bool slots_init(void)
{
    self_slot = TlsAlloc();
    return self_slot != TLS_OUT_OF_INDEXES;
}

void os_set_self(struct thread *thread)
{
    TlsSetValue(self_slot, thread);
}

/* The start of what GCC emits for each _Thread_local variable. */
struct emulated_variable {
    size_t size, alignment;
    volatile LONG64 slot_plus_one;
};

/* GCC finds a _Thread_local variable through this. libgcc's own would bring in malloc and a pthread
 * library. The runtime's variables are each one word that starts as zero, which is what a slot is.
 */
void *__emutls_get_address(void *control)
{
    struct emulated_variable *variable = control;
    void **address =
        variable->slot_plus_one ? windows_slot((uint32_t)variable->slot_plus_one - 1) : NULL;
    if (address)
        return address;
    DWORD last_error = GetLastError();
    if (!variable->slot_plus_one) {
        DWORD fresh = TlsAlloc();
        if (InterlockedCompareExchange64(&variable->slot_plus_one, (DWORD)(fresh + 1), 0))
            TlsFree(fresh);
    }
    DWORD slot = (DWORD)variable->slot_plus_one - 1;
    if (TlsSetValue(slot, TlsGetValue(slot)))
        address = windows_slot(slot);
    SetLastError(last_error);
    if (address)
        return address;
    static void *shared_by_all;
    loss_add(LOSS_MEMORY);
    return &shared_by_all;
}
