/* Sites as GIMPLE statements. */
#ifndef FTRACE_GCC_SITES_H
#define FTRACE_GCC_SITES_H

#include "gcc.h"

#include "assembly.h"
#include "values.h"

namespace ftrace
{

struct Site : ftrace_site {
    bool unless_inlined; /* placed under inlined=skip */
};

/* A site of the traced function `body`. */
Site site_of(function *body, ftrace_site_kind kind);

/* The optimisers learn nothing of the register variable
 * `hidden` from one side of the site to the other. */
gasm *build_site(function *body, ftrace_site_kind kind, tree hidden = NULL_TREE);

gasm *build_site(const Site &site, tree hidden = NULL_TREE);

/* A value site of the traced function `body`. Each word is a GIMPLE value of up to 64 bits. */
gasm *build_value_site(function *body, const ftrace_source_value &value,
                       const std::vector<tree> &words);

/* Whether `statement` is a value site, or only computes a word for some. */
bool serves_values(gimple *statement);

/* One that may stand in `body`, whatever function it names. False if the unit has none. */
bool find_any_site(function *body, Site *site);

/* For the function that is being turned into machine code. */
bool has_unwind_site(const function *body);

/* False if `statement` is no site. */
bool read_site(const gimple *statement, Site *site);
bool is_site(const gimple *statement);
void rewrite_site(gimple *statement, const Site &site);
void remove_site(gimple *statement);

/* The sites as they are now, so that the caller may change or remove them as it goes. */
std::vector<gimple *> sites_in(basic_block block);
std::vector<gimple *> sites_in(function *body);

/* The first byte of the module's state. */
tree recording_flag();

/* Whether `statement` generates no code. */
bool is_marker(const gimple *statement);

} // namespace ftrace

#endif
