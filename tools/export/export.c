#include "export/export.h"

#include "export/fit.h"

/* clang-format off */
#define FORMATS(X) \
    X(perfetto) X(chrome) X(speedscope) X(firefox) X(otf2) \
    X(pprof) X(callgrind) X(gmon) X(folded) X(dot)
/* clang-format on */

#define DECLARE(name) extern const struct export_format name##_format;
#define LIST(name) &name##_format,
FORMATS(DECLARE)
const struct export_format *const export_formats[] = {FORMATS(LIST) NULL};

bool export_write(const struct export_format *format, const struct export_job *job,
                  struct error *error)
{
    if (format->viewer)
        fit_check(format, job);
    return format->write(job, error);
}
