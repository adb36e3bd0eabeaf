/* Windows records only a command that the recorder starts. */
#include "record/attachment.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct attachment *attachment_open(const struct record_options *options, struct shared *shared,
                                   struct error *error)
{
    fail(error, "attaching to a running process works only on Linux. Have ftrace start the "
                "program, as in `ftrace record -- app.exe`.");
    return NULL;
}

const struct record_options *attachment_options(const struct attachment *attachment)
{
    return NULL;
}

void attachment_begin(struct attachment *attachment, const struct attachment_parts *parts) {}

void attachment_take_blob(struct attachment *attachment, const struct ingest_event *event,
                          enum blob type, const uint8_t *bytes, size_t size)
{
}

void attachment_forget_process(struct attachment *attachment, uint32_t process) {}

bool attachment_poll(struct attachment *attachment, bool wants_end)
{
    return true;
}

void attachment_close(struct attachment *attachment) {}
