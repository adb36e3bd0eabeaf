/* Makes up for a runtime that was loaded after the program had started, and so was not there when
 * the loader bound its symbols. Neither does anything in one that came with the program.
 * late_shared.c or late_static.c provides this. */
#ifndef FTRACE_LATE_H
#define FTRACE_LATE_H

#include <stdbool.h>

/* In the constructor, while no module can be unloaded. Each will now say when it is. */
void late_init(void);
/* Has the loaded objects call the stand-ins of interposed.h, or the real functions again. It takes
 * the loader's lock, so not under ours. */
void late_bind_stand_ins(bool are_wanted);

#endif
