/* The functions in one program or library, and which of them are traced. */
#ifndef FTRACE_SAMPLE_IMAGE_H
#define FTRACE_SAMPLE_IMAGE_H

#include "trace/writer.h"

/* What code can be, apart from a function's number in the trace. */
#define CODE_UNKNOWN UINT32_MAX
#define CODE_TRACED (UINT32_MAX - 1) /* it has sites, or is the runtime's */

#define CODE_UNNAMED_IN "[unnamed code in %s]"

/* Adds to the trace a function that has no known source, and returns its number. */
uint32_t code_add(struct writer *writer, const char *name, const char *module);

/* Takes over the descriptor. `path` must outlive the image. NULL if the file is not ELF. */
struct image *image_open(const char *path, int descriptor);
/* What the byte at `offset` in the file belongs to: unknown only if it is not among the file's
 * code. Adds the function to the trace. */
uint32_t image_find(struct image *image, uint64_t offset, struct writer *writer);
void image_close(struct image *image);

#endif
