/* The functions in one program or library, and which of them are traced. */
#ifndef FTRACE_SAMPLE_IMAGE_H
#define FTRACE_SAMPLE_IMAGE_H

#include "trace/writer.h"

/* What code can be, apart from a function's number in the trace. */
#define CODE_UNKNOWN UINT32_MAX
#define CODE_TRACED (UINT32_MAX - 1) /* it has sites, or is the runtime's */

/* Takes over the descriptor. `path` must outlive the image. NULL if the file is not ELF. */
struct image *image_open(const char *path, int descriptor);
/* What the byte at `offset` in the file belongs to. Adds the function to the trace. */
uint32_t image_find(struct image *image, uint64_t offset, struct writer *writer);
void image_close(struct image *image);

#endif
