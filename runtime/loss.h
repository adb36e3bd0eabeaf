/* What the process has failed to record. Any code may add to it, and nothing is ever taken away. */
#ifndef FTRACE_LOSS_H
#define FTRACE_LOSS_H

#include "event_layout.h"

void loss_add(enum loss loss);
/* The `enum loss` bits so far. */
uint32_t loss_all(void);
/* Copies them to a word that a reader sees, now and from now on. It must stay mapped for good. */
void loss_report_to(_Atomic uint32_t *word);

#endif
