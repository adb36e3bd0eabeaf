/* Gives each distinct key one index, in order of first sight. */
#ifndef FTRACE_TRACE_KEY_TABLE_H
#define FTRACE_TRACE_KEY_TABLE_H

#include "base/bytes.h"
#include "base/map.h"
#include "trace/value.h"

/* Zero is empty. */
struct key_table {
    ARRAY(struct trace_key) keys;
    ARRAY(struct bytes) rows;   /* each key as the file has it, which holds its names */
    struct map by_row, by_name; /* by hash: index + 1 */
};

/* Copies all that the key points to. */
uint32_t key_table_add(struct key_table *table, const struct trace_key *key);
/* Adds the key whose row comes next. False if that makes no sense. */
bool key_table_scan(struct key_table *table, struct scanner *scanner, uint32_t *index);
void key_table_free(struct key_table *table);

#endif
