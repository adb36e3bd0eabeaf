/* The conditions of --where. In them a name stands for the call's own value or, if it has none of
 * that name, for its nearest caller's. So what a chosen call calls is chosen with it, unless its
 * own value says otherwise. A comparison with no value is false. */
#ifndef FTRACE_ANALYSIS_WHERE_H
#define FTRACE_ANALYSIS_WHERE_H

#include "trace/trace.h"

/* What each comparison comes to for one call, a bit for each. Zero outside of any call. */
typedef uint64_t where_truths;
enum { WHERE_COMPARISON_LIMIT = 60 };

/* All of the texts must hold. NULL if one makes no sense or, unless `may_match_nothing`, names what
 * the trace does not have. */
struct where *where_parse(const struct trace *trace, const char *const *texts, size_t count,
                          bool may_match_nothing, struct error *error);
void where_free(struct where *where);

/* The truths of a call with these values, from those of its caller. */
where_truths where_judge(const struct where *where, struct call_values values, where_truths caller);
bool where_holds(const struct where *where, where_truths truths);
/* Equal for conditions that were given alike. */
uint64_t where_hash(const struct where *where);

#endif
