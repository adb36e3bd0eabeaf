#include "export/export.h"

#include "export/fit.h"

extern const struct export_format perfetto_format, chrome_format, speedscope_format, pprof_format,
    callgrind_format, gmon_format, folded_format, dot_format;

const struct export_format *const export_formats[] = {
    &perfetto_format, &chrome_format, &speedscope_format, &pprof_format, &callgrind_format,
    &gmon_format,     &folded_format, &dot_format,        NULL};

bool export_write(const struct export_format *format, const struct export_job *job,
                  struct error *error)
{
    if (format->viewer)
        fit_check(format, job);
    return format->write(job, error);
}
