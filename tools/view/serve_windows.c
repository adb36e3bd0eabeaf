#include "view/view.h"

bool view_serve(const struct view *view, uint16_t port,
                void (*announce)(const char *address, const char *file), struct error *error)
{
    (void)view;
    (void)port;
    (void)announce;
    return fail(error,
                "ftrace.exe has no server. Leave out --serve, and choose a window with --from "
                "and --to, or serve the trace from Linux.");
}
