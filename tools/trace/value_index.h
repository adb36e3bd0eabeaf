/* Where an open trace's values are. */
#ifndef FTRACE_TRACE_VALUE_INDEX_H
#define FTRACE_TRACE_VALUE_INDEX_H

#include "trace/key_table.h"
#include "trace/store.h"
#include "trace/value_format.h"

struct stored_values {
    struct stored_body body;
    struct values_head head; /* its `process` is an index into trace.processes */
    size_t first_key, keys;  /* its file's part of `numbers`, as far as that had come */
};

struct listed_value {
    uint64_t bits;  /* or where the text is in `texts` */
    uint32_t tag;   /* with the trace's index of the key */
    uint32_t piece; /* as in struct value_row */
    size_t older;   /* the same call's value before it, + 1; or 0 */
};

/* Values in memory. Zero is empty. */
struct value_list {
    ARRAY(struct listed_value) values;
    struct bytes texts;
};

/* trace_store.values, which is NULL in a trace without keys. */
struct value_index {
    struct key_table table;
    ARRAY(uint32_t) numbers; /* from each file's numbers to the table's, file after file */
    uint32_t last_file;
    size_t first_key; /* of that file */
    ARRAY(struct stored_values) blocks;
    struct map inner; /* by the serial in a call's id: index into `blocks` + 1 */
    pthread_mutex_t lock;
    /* Read when the first reader opens. */
    bool has_lasting;
    struct value_list lasting;
    struct map newest_lasting; /* by call: index into `lasting` + 2, or 1 if it has no value */
};

/* These take a BLOCK_KEYS and a BLOCK_VALUES, and return false if it makes no sense. `processes`
 * leads from the file's serials to the trace's indexes + 1. */
bool value_index_add_keys(struct trace *trace, struct body_reader *reader, struct scanner *head,
                          const struct stored_body *body);
bool value_index_add(struct trace *trace, const struct map *processes, struct scanner *head,
                     const struct stored_body *body);
/* Once all files are placed. */
void value_index_finish(struct trace *trace);
void value_index_verify(struct trace *trace, struct body_reader *reader);
void value_index_free(struct value_index *index);

#endif
