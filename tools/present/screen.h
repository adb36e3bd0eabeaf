/* The whole terminal on standard output, as rows of text, and its keys. One thread uses it. The
 * terminal is put back however the process ends, but for SIGKILL. */
#ifndef FTRACE_PRESENT_SCREEN_H
#define FTRACE_PRESENT_SCREEN_H

#include "present/output.h"

/* Any other key is a byte. */
enum screen_key {
    SCREEN_NO_KEY = -1,
    SCREEN_ENTER = '\n',
    SCREEN_ESCAPE = 27,
    SCREEN_BACKSPACE = 127,
    SCREEN_UP = 256,
    SCREEN_DOWN,
    SCREEN_LEFT,
    SCREEN_RIGHT,
    SCREEN_PAGE_UP,
    SCREEN_PAGE_DOWN,
    SCREEN_HOME,
    SCREEN_END,
    SCREEN_OTHER_KEY,
};

struct screen_size {
    size_t rows, columns;
};

/* False if there is no terminal that can move its cursor. Call it before any thread starts. */
bool screen_prepare(void);
bool screen_open(void);
void screen_close(void);

/* Readable when there are keys. */
int screen_keyboard(void);
/* Does not wait. */
int screen_read_key(void);

/* Follows the terminal's size. True if that has changed since the last call. */
bool screen_resize(void);
/* Begins a picture, in which every row is empty. */
struct screen_size screen_clear(void);
/* `text` is printable. What does not fit is left out. */
void screen_put(size_t row, enum style style, bool is_inverse, const char *text);
void screen_show(void);

#endif
