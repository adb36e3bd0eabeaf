/* A table in the output format. JSON and CSV are streamed; text is laid out at the end. */
#ifndef FTRACE_CLI_TABLE_H
#define FTRACE_CLI_TABLE_H

#include "base/bytes.h"
#include "cli/output.h"

struct column {
    const char *key;   /* in JSON and CSV; NULL to leave it out of them */
    const char *title; /* in text; NULL to leave it out */
    /* In a narrow terminal, the columns with the highest number go first. 0 always stays. */
    unsigned drop;
    bool is_text; /* it is aligned left, and may be shortened */
};

struct cell {
    enum {
        CELL_UNKNOWN,
        CELL_TEXT,
        CELL_COUNT,
        CELL_ID,
        CELL_BOOL,
        CELL_DURATION,
        CELL_SHARE,
        CELL_REAL,
        CELL_COUNT_CHANGE,
        CELL_DURATION_CHANGE,
    } type;
    union {
        const char *text;
        uint64_t number;
        int64_t change;
        double real;
    };
    bool unresolved; /* a time that rests on readings below the clock's resolution */
};

static inline struct cell cell_text(const char *text)
{
    return (struct cell){CELL_TEXT, .text = text};
}

static inline struct cell cell_count(uint64_t count)
{
    return (struct cell){CELL_COUNT, .number = count};
}

static inline struct cell cell_id(uint64_t id)
{
    return (struct cell){CELL_ID, .number = id};
}

static inline struct cell cell_bool(bool value)
{
    return (struct cell){CELL_BOOL, .number = value};
}

static inline struct cell cell_duration(uint64_t ns)
{
    return (struct cell){CELL_DURATION, .number = ns};
}

static inline struct cell cell_real(double real)
{
    return (struct cell){CELL_REAL, .real = real};
}

static inline struct cell cell_change(struct cell old, struct cell new)
{
    if (old.type == CELL_UNKNOWN || new.type == CELL_UNKNOWN)
        return (struct cell){0};
    return (struct cell){old.type == CELL_COUNT ? CELL_COUNT_CHANGE : CELL_DURATION_CHANGE,
                         .number = new.number - old.number};
}

static inline struct cell cell_if(bool known, struct cell cell)
{
    return known ? cell : (struct cell){0};
}

/* A percentage in text, and from 0 to 1 elsewhere. */
struct cell cell_share(uint64_t part, uint64_t whole);
/* Unknown for a function that was not counted. */
struct cell cell_calls(const struct trace_function *function, uint64_t calls);

enum { TABLE_MAX_COLUMNS = 32 };

struct table {
    struct column columns[TABLE_MAX_COLUMNS];
    size_t count;
    double resolution_ns;

    /* For text: each row as its style and the text of its cells. */
    struct bytes rows;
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

/* The time of `calls` calls together, marked if their mean is below the clock's resolution. */
struct cell table_time(const struct table *table, uint64_t ns, uint64_t calls);
/* Their CPU time, marked as their wall time is. */
struct cell table_cpu_time(const struct table *table, struct times times, uint64_t calls);

/* Notes what the marks meant in the tables so far, and which columns did not fit. */
void table_notes(void);

#endif
