/* `--guest`: has the command, and all its descendants, load the adapter for a stock VM. */
#ifndef FTRACE_RECORD_GUESTS_H
#define FTRACE_RECORD_GUESTS_H

#include "base/error.h"
#include "record/options.h"

/* Holds `guest`, for adapters/loader.c. */
#define GUESTS_VARIABLE "FTRACE_GUEST"

/* False if the adapter that was asked for by name is not installed. */
bool guests_check(const struct record_options *options, struct error *error);
/* The library to preload, which the caller frees, or NULL if no adapter is wanted. */
char *guests_loader(const struct record_options *options);

#endif
