/* The flat profile of a large trace, without a replay after the first. */
#ifndef FTRACE_ANALYSIS_PROFILE_CACHE_H
#define FTRACE_ANALYSIS_PROFILE_CACHE_H

#include "analysis/profile.h"

/* As profile_build(). Its histograms can be read, and not added to. */
struct profile profile_cached(const struct selection *selection, enum profile_grouping grouping);

#endif
