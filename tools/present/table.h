/* A table in the output format. Text is laid out at the end; the others are streamed. */
#ifndef FTRACE_PRESENT_TABLE_H
#define FTRACE_PRESENT_TABLE_H

#include "analysis/selection.h"
#include "base/bytes.h"
#include "present/cell.h"
#include "present/output.h"

struct column {
    const char *key;   /* in JSON and CSV; NULL to leave it out of them */
    const char *title; /* in text; NULL to leave it out */
    /* In a narrow terminal, the columns with the highest number go first. 0 always stays. */
    unsigned drop;
    bool is_text; /* it is aligned left, and may be shortened */
};

enum { TABLE_MAX_COLUMNS = 48 };

struct table {
    struct column columns[TABLE_MAX_COLUMNS];
    size_t count;
    double resolution_ns;

    /* For text: each row as its style and the text of its cells. */
    struct bytes rows;
    FILE *earlier_rows; /* of a very long table: batches, each behind its size. May be NULL */
    size_t widths[TABLE_MAX_COLUMNS];
};

/* `key` names the array in JSON. */
struct table table_begin(const struct selection *selection, const char *key,
                         const struct column *columns, size_t count);
/* `cells` has one for each column. */
void table_add(struct table *table, const struct cell *cells, enum style style);
/* In JSON only: adds a row and leaves its object open, for more members and json_close(). */
void table_open_object(const struct table *table, const struct cell *cells);
/* In text only: an empty line, and then `heading` unless it is empty. */
void table_add_heading(struct table *table, const char *heading);
void table_end(struct table *table);
/* In text only, in place of that: hands over each row, fitted to `width`. Give it no headings. */
void table_end_in_lines(struct table *table, size_t width,
                        void (*take)(void *context, enum style style, const char *line),
                        void *context);

/* The time of `calls` calls together, marked if their mean is below the clock's resolution. */
struct cell table_time(const struct table *table, uint64_t ns, uint64_t calls);
/* Their CPU time, marked as their wall time is. */
struct cell table_cpu_time(const struct table *table, struct times times, uint64_t calls);

/* Notes what the marks meant in the tables so far, and which columns did not fit. */
void table_notes(void);

#endif
