/* Sites as GIMPLE statements. */
#ifndef FTRACE_GCC_SITES_H
#define FTRACE_GCC_SITES_H

#include "gcc.h"

#include "assembly.h"

namespace ftrace
{

struct Site : ftrace_site {
    bool unless_inlined; /* placed under inlined=skip */
};

/* A site of the traced function `body`. The optimisers learn nothing of the register variable
 * `hidden` from one side of the site to the other. */
gasm *build_site(function *body, ftrace_site_kind kind, tree hidden = NULL_TREE);

/* False if `statement` is no site. */
bool read_site(const gimple *statement, Site *site);
bool is_site(const gimple *statement);
void rewrite_site(gimple *statement, const Site &site);
void remove_site(gimple *statement);

/* The sites as they are now, so that the caller may change or remove them as it goes. */
std::vector<gimple *> sites_in(basic_block block);
std::vector<gimple *> sites_in(function *body);

/* Whether `statement` generates no code. */
bool is_marker(const gimple *statement);

} // namespace ftrace

#endif
