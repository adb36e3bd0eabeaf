/* Says what lies at each address of one program or library, and adds its functions to the trace. */
#ifndef FTRACE_SAMPLE_CODE_IMAGE_H
#define FTRACE_SAMPLE_CODE_IMAGE_H

#include "sample/code/code.h"
#include "sample/unwind.h"

/* All that a sample needs of one address. It outlives its image. */
struct spot {
    struct unwind_rule *rule; /* owned; NULL if there is no table */
    const char *file;
    uint32_t line;
    bool is_runtime; /* ftrace's own code, which has no functions */
    bool is_traced;
    bool is_part;     /* its outermost function was split, and the caller holds the other part */
    bool is_site;     /* within one */
    bool is_overhead; /* a sample here is the cost of a site */
    bool is_rough;    /* with `by_sites`: the file has no table of them, so its symbol must do */
    uint32_t count;
    uint32_t functions[]; /* outermost first */
};

struct image_options {
    const char *path;
    bool is_runtime;
    bool is_one_function;         /* named by the path */
    struct function_table *texts; /* keeps the names of source files */
    struct writer *writer;
    /* A spot then has only the functions whose entry sites control has passed to get there. */
    bool by_sites;
};

/* Takes over the descriptor. What the options point to must outlive the image. NULL if the file is
 * not of the system's format. */
struct image *image_open(int descriptor, const struct image_options *options);
/* For the byte at `offset` in the file; NULL if it is not among the code. */
struct spot *image_find(struct image *image, uint64_t offset);
void image_close(struct image *image);

#endif
