/* Gives each distinct function one index, in order of first sight. */
#ifndef FTRACE_TRACE_FUNCTION_TABLE_H
#define FTRACE_TRACE_FUNCTION_TABLE_H

#include "base/map.h"
#include "trace/contents.h"

/* Zero is empty. */
struct function_table {
    ARRAY(struct trace_function) functions;
    struct map by_hash;   /* to index + 1 */
    struct map texts;     /* by hash: one copy of each string */
    ARRAY(char *) blocks; /* that hold the copies; the last has `room` bytes left, at its start */
    size_t room;
};

/* Copies the strings. */
uint32_t function_table_add(struct function_table *table, const struct trace_function *function);
/* A copy of any text that lasts as long as the table. */
const char *function_table_text(struct function_table *table, const char *text);
/* Frees the means of finding what it holds. No function may be added after this. */
void function_table_seal(struct function_table *table);
void function_table_free(struct function_table *table);

#endif
