/* The table of `ftrace top`: which rows of an interval it has, in which order, and their cells. */
#ifndef FTRACE_CLI_TOP_TABLE_H
#define FTRACE_CLI_TOP_TABLE_H

#include "analysis/interval.h"
#include "present/table.h"

#define TOP_SORTS "self|total|calls|mean|median|p99|max|name"
enum top_sort {
    TOP_SELF,
    TOP_TOTAL,
    TOP_CALLS,
    TOP_MEAN,
    TOP_MEDIAN,
    TOP_P99,
    TOP_MAX,
    TOP_NAME,
    TOP_SORT_COUNT
};

struct top_view {
    int sort;     /* enum top_sort */
    int grouping; /* GROUP_NONE, GROUP_THREAD or GROUP_PROCESS */
    int frames;   /* enum frame_kinds */
    char filter[256];
    uint32_t focus; /* the function whose callers and callees are listed, or NO_FUNCTION */
};

struct top_row {
    uint32_t function, id;             /* the second is its thread's or process's, or 0 */
    const struct profile_row *figures; /* NULL if it did nothing */
    const struct edge *edge;           /* for a caller or callee, which shows this instead */
    bool is_caller;
    const char *name;
    uint64_t rank, next_rank; /* the higher, the earlier */
};

/* An interval as a view shows it. Zero is empty. */
struct top_page {
    const struct interval *interval;
    struct top_view view;
    struct interval_figures figures;
    ARRAY(struct top_row) rows;
};

void top_page_set(struct top_page *page, const struct interval *interval,
                  const struct top_view *view);
void top_page_free(struct top_page *page);

/* A table of `count` rows from `first` on, for the caller to end. */
struct table top_page_table(const struct top_page *page, size_t first, size_t count);
/* When it was, how many calls were made and how busy the processors were. The caller frees it. */
char *top_page_summary(const struct top_page *page);
/* Prints it in the output format. `skipped` intervals were left out before it. */
void top_page_print(const struct top_page *page, uint64_t limit, unsigned skipped);

#endif
