#include "export/export.h"

#include "analysis/profile.h"
#include "export/fit.h"

extern const struct export_format perfetto_format, chrome_format, speedscope_format, pprof_format,
    callgrind_format, gmon_format, folded_format, dot_format;

const struct export_format *const export_formats[] = {
    &perfetto_format, &chrome_format, &speedscope_format, &pprof_format, &callgrind_format,
    &gmon_format,     &folded_format, &dot_format,        NULL};

static void note_call(void *found, struct call *call)
{
    (void)call;
    *(bool *)found = true;
}

static bool keep_looking(void *found, double done)
{
    (void)done;
    return !*(bool *)found;
}

bool export_has_calls(const struct selection *selection)
{
    bool found = false;
    if (selection->trace->counts_only) {
        struct profile profile = profile_build(selection, GROUP_NONE);
        found = profile.rows.count;
        profile_free(&profile);
        return found;
    }
    struct selection probe = *selection;
    probe.options.progress = keep_looking;
    probe.options.progress_context = &found;
    selection_replay(&probe, &(struct replay_consumer){note_call, note_call}, &found);
    return found;
}

bool export_write(const struct export_format *format, const struct export_job *job,
                  struct error *error)
{
    if (format->viewer)
        fit_check(format, job);
    return format->write(job, error);
}
