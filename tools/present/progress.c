#include "present/progress.h"

#include "present/system.h"

enum { DELAY_MS = 400, INTERVAL_MS = 100, BAR_WIDTH = 24 };

static uint64_t next_draw_ms;
static int drawn_width;

bool progress_show(void *unused, double done)
{
    (void)unused;
    uint64_t now = system_milliseconds();
    if (!next_draw_ms)
        next_draw_ms = system_is_terminal(stderr) ? now + DELAY_MS : UINT64_MAX;
    if (done >= 1) {
        progress_clear();
    } else if (now >= next_draw_ms) {
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i < (int)(done * BAR_WIDTH) ? '#' : '.';
        drawn_width = fprintf(stderr, "\rReading [%s] %2d%%", bar, (int)(done * 100));
        next_draw_ms = now + INTERVAL_MS;
    }
    return true;
}

void progress_clear(void)
{
    if (drawn_width > 0)
        fprintf(stderr, "\r%*s\r", drawn_width, "");
    drawn_width = 0;
}
