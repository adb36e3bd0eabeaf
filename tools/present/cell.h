/* One value in a table, and how it reads in each format. */
#ifndef FTRACE_PRESENT_CELL_H
#define FTRACE_PRESENT_CELL_H

#include "trace/trace.h"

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
    bool estimated;  /* a count that cannot be known */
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

/* The calls along an edge or a path. */
struct cell cell_path_calls(const struct trace_function *function, uint64_t calls, bool estimated);

/* Prints it as JSON, or else as CSV. */
void cell_write(struct cell cell, bool json);
/* As text shows it. The caller frees it. */
char *cell_for_people(struct cell cell);

#endif
