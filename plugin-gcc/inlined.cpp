/* Under inlined=skip every function gets its sites as usual, so that it keeps its exception cleanup
 * and cannot be found pure. They are taken out again wherever it is inlined. */
#include "functions.h"
#include "plugin.h"
#include "sites.h"

namespace ftrace
{

unsigned remove_inlined_sites(function *body)
{
    const char *own = descriptor_of(body->decl);
    for (gimple *statement : sites_in(body)) {
        Site site;
        read_site(statement, &site);
        if (site.unless_inlined && !(own && strcmp(site.descriptor, own) == 0))
            remove_site(statement);
    }
    return 0;
}

} // namespace ftrace
