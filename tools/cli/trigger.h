/* The options --trigger and --max-snapshots. */
#ifndef FTRACE_CLI_TRIGGER_H
#define FTRACE_CLI_TRIGGER_H

#include "cli/options.h"
#include "record/record.h"

#define TRIGGER_MOST_NOT_GIVEN UINT64_MAX

/* Checks them, and puts them in the settings, which have their ring by now. Their functions join
 * `keep`, for a budget. Exits if they make no sense. */
void trigger_take(text_list triggers, uint64_t most_snapshots, text_list *keep,
                  struct record_options *settings);
void trigger_free(struct record_options *settings);

#endif
