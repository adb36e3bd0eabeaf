/* Names the untraced functions of one program or library, and adds them to the trace. */
#ifndef FTRACE_SAMPLE_IMAGE_H
#define FTRACE_SAMPLE_IMAGE_H

#include "sample/code.h"

/* Takes over the descriptor. `path` must outlive the image. NULL if the file is not ELF. */
struct image *image_open(const char *path, int descriptor);
/* What the byte at `offset` in the file belongs to: unknown only if it is not among the file's
 * code. Adds the function to the trace. */
uint32_t image_find(struct image *image, uint64_t offset, struct writer *writer);
void image_close(struct image *image);

#endif
