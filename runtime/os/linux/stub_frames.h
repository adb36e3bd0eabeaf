/* Unwind information for generated stubs, made when libgcc's unwinder asks for it. Registering it
 * instead would have every throw in the program take a lock, and call malloc. */
#ifndef FTRACE_STUB_FRAMES_H
#define FTRACE_STUB_FRAMES_H

#include <stdbool.h>

bool stub_frames_cover(const void *address);
/* _Unwind_Find_FDE(), for an address that they cover. Good until the thread's next call. */
const void *stub_frames_find(void *address, void **bases);

#endif
