/* Measures what an event costs here and now, so that the replay can take it out. */
#ifndef FTRACE_CALIBRATE_H
#define FTRACE_CALIBRATE_H

#include "recording.h"

/* In 1/256 ticks; 0 if it could not be measured. Heavy code. */
uint64_t calibrate_hook(const struct recording *recording);

#endif
