/* The GCC back end. A site is a volatile asm statement, placed before any optimisation, which GCC
 * may copy but never drop or reorder: that is what makes counts those of the source.
 *
 * The steps up to place_sites() give exact events by themselves. The later ones bring the code
 * closer to the plain build's, since under LTO they run at the link, where the plugin may be
 * absent. */
#ifndef FTRACE_GCC_PLUGIN_H
#define FTRACE_GCC_PLUGIN_H

#include "gcc.h"

#include "assembly.h"
#include "options.h"

namespace ftrace
{

extern ftrace_options options;
extern const ftrace_target *target;

/* The steps, in the order in which they run. Those that return a value are passes over one
 * function's body, and return GCC's TODO flags. */

/* purity.cpp: keeps callers from dropping or merging calls to a const or pure function. The first
 * sees attributes before they apply, and the second mends what was marked some other way. */
void drop_purity_attributes(tree declaration, tree *attributes);
void forget_purity(tree declaration);
/* folding.cpp: keeps the C++ front end from evaluating calls that -O0 would run. The second undoes
 * that, once the unit is parsed. */
void forbid_folding();
void allow_inlining();
/* functions.cpp: emits a descriptor for each function, before GCC discards the unused ones. */
void describe_functions();
/* unwind.cpp: on structured GIMPLE, adds the cleanup that exits on an exception, and arrivals. */
unsigned prepare_unwinding(function *body);
/* place.cpp: on the new control-flow graph, adds the entry, the exits and the landings. */
unsigned place_sites(function *body);
/* weights.cpp: has each of the two inliners decide as if there were no sites. */
unsigned discount_sites(function *body);
void discount_all_sites();
/* chains.cpp: notes the functions that may loop by tail calls. */
void find_chains();
/* inlined.cpp: for inlined=skip, removes the sites that an inliner has just brought in. */
unsigned remove_inlined_sites(function *body);
/* loops.cpp: gives inner loops a copy without sites, to run while nothing records. */
unsigned copy_loops(function *body);
/* chains.cpp: lets their tail calls be jumps. */
unsigned keep_chains(function *body);
/* landings.cpp: takes away the cleanups that would only run sites. The second does that too, and
 * has the pads that remain close the frames that were passed. */
unsigned remove_cleanups(function *body);
unsigned mark_unwinding(function *body);
/* fuse.cpp: makes one site of an entry and an exit that have little between them. */
unsigned fuse_sites(function *body);
/* sites.cpp: lets --gc-sections drop the function along with its part of the site table. */
unsigned assign_site_table(function *body);
/* chains.cpp: on RTL, once registers are allocated. */
void move_marks_to_their_calls();

} // namespace ftrace

#endif
