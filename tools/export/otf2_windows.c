#include "export/export.h"

static bool refuse(const struct export_job *job, struct error *error)
{
    (void)job;
    return fail(error, "this build has no OTF2 library: export otf2 on Linux.");
}

const struct export_format otf2_format = {
    .name = "otf2",
    .summary = "Timeline for Vampir and Scalasca. Not in this build",
    .ending = ".otf2",
    .is_archive = true,
    .write = refuse,
};
