/* `ftrace top` on a terminal: what each key does, and the picture. */
#ifndef FTRACE_CLI_TOP_SCREEN_H
#define FTRACE_CLI_TOP_SCREEN_H

#include "cli/top_table.h"

/* Set `view`, and zero the rest. */
struct top_screen {
    struct top_view view;
    bool is_paused, is_typing, shows_help;
    size_t cursor, first_row, rows_in_sight;
    /* Once the cursor has been moved, it stays with its row wherever that goes. */
    bool follows_row;
    uint32_t function, id;
};

enum top_request { TOP_NOTHING, TOP_SAVE, TOP_QUIT };

/* `page` is what was drawn last. */
enum top_request top_screen_press(struct top_screen *screen, const struct top_page *page, int key);
/* `page` may be empty. `status` is a line of any text. */
void top_screen_draw(struct top_screen *screen, const struct top_page *page, const char *status);

#endif
