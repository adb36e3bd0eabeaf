/* Writes one JSON object to standard output. `key` is NULL for it, and inside an array. */
#ifndef FTRACE_PRESENT_JSON_H
#define FTRACE_PRESENT_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Set it to have each whole object on one line. */
extern bool json_is_on_one_line;

/* `bracket` is '{' or '['. */
void json_open(const char *key, char bracket);
void json_close(void);

/* Starts a member, whose value the caller prints. */
void json_key(const char *key);
void json_text(const char *key, const char *text);
void json_texts(const char *key, const char *const *texts, size_t count);
void json_count(const char *key, uint64_t count);
void json_real(const char *key, double number);
void json_bool(const char *key, bool value);

#endif
