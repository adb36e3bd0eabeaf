#include "cli/top_screen.h"

#include <string.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "present/screen.h"

/* The title, the view and the headings; the status and the keys. */
enum { ROWS_ABOVE = 3, ROWS_BELOW = 2 };

static const struct {
    const char *keys, *word, *help;
} manual[] = {
    {"q", "quit", "Quit. A command that top started is ended with SIGTERM"},
    {"?", "help", "Show or hide this page"},
    {"<>", "sort", "Sort by the column before or after; also Left and Right"},
    {"/", "filter", "Show the functions whose names hold a text, or match a glob"},
    {"Enter", "callers", "Show the callers (<-) and callees (->) of the chosen function"},
    {"t", "threads", "Give each thread its own rows, or add them up"},
    {"p", "pause", "Hold this interval on the screen, while recording goes on; also Space"},
    {"s", "save", "Save the last seconds as a trace"},
    {"P", NULL, "Give each process its own rows, or add them up"},
    {"g", NULL, "Show a script's functions alone, or with its VM's"},
    {"Esc", NULL, "Go back to all functions"},
    {"j k", NULL, "Choose a function; also Up, Down, PgUp, PgDn, Home and End"},
};

static void type_filter(struct top_screen *screen, int key)
{
    char *filter = screen->view.filter;
    size_t length = strlen(filter);
    if (key == SCREEN_ENTER || key == SCREEN_ESCAPE) {
        screen->is_typing = false;
        length = key == SCREEN_ESCAPE ? 0 : length;
    } else if (key == SCREEN_BACKSPACE) {
        while (length && (filter[length - 1] & 0xc0) == 0x80)
            length--;
        length -= length != 0;
    } else if (key >= ' ' && key < SCREEN_UP && length + 1 < sizeof screen->view.filter) {
        filter[length++] = (char)key;
    }
    filter[length] = 0;
}

static void follow(struct top_screen *screen, uint32_t function, uint32_t id)
{
    screen->follows_row = true;
    screen->function = function;
    screen->id = id;
}

static void move_cursor(struct top_screen *screen, const struct top_page *page, ptrdiff_t step)
{
    if (!page->rows.count)
        return;
    ptrdiff_t last = (ptrdiff_t)page->rows.count - 1;
    screen->cursor = (size_t)MAX(0, MIN((ptrdiff_t)screen->cursor + step, last));
    const struct top_row *row = &page->rows.items[screen->cursor];
    follow(screen, row->function, row->id);
}

static void go_to_top(struct top_screen *screen)
{
    screen->follows_row = false;
    screen->cursor = screen->first_row = 0;
}

static void set_focus(struct top_screen *screen, uint32_t focus)
{
    go_to_top(screen);
    follow(screen, focus == NO_FUNCTION ? screen->view.focus : focus, 0);
    screen->view.focus = focus;
}

static bool move_by_key(struct top_screen *screen, const struct top_page *page, int key)
{
    ptrdiff_t sight = (ptrdiff_t)screen->rows_in_sight;
    if (key == SCREEN_UP || key == 'k')
        move_cursor(screen, page, -1);
    else if (key == SCREEN_DOWN || key == 'j')
        move_cursor(screen, page, 1);
    else if (key == SCREEN_PAGE_UP || key == SCREEN_PAGE_DOWN)
        move_cursor(screen, page, key == SCREEN_PAGE_UP ? -sight : sight);
    else if (key == SCREEN_END)
        move_cursor(screen, page, (ptrdiff_t)page->rows.count);
    else if (key == SCREEN_HOME)
        go_to_top(screen);
    else
        return false;
    return true;
}

static void change_view(struct top_screen *screen, int key)
{
    struct top_view *view = &screen->view;
    if (key == '<' || key == SCREEN_LEFT) {
        view->sort = (view->sort + TOP_SORT_COUNT - 1) % TOP_SORT_COUNT;
    } else if (key == '>' || key == SCREEN_RIGHT) {
        view->sort = (view->sort + 1) % TOP_SORT_COUNT;
    } else if (key == 'g') {
        view->frames = view->frames == FRAMES_GUEST ? FRAMES_BOTH : FRAMES_GUEST;
    } else if (key == 't' || key == 'P') {
        int grouping = key == 't' ? GROUP_THREAD : GROUP_PROCESS;
        view->grouping = view->grouping == grouping ? GROUP_NONE : grouping;
        view->focus = NO_FUNCTION;
    } else if (key == '/' || key == SCREEN_ESCAPE) {
        screen->is_typing = key == '/';
        view->filter[0] = 0;
        view->focus = NO_FUNCTION;
    } else {
        return;
    }
    go_to_top(screen);
}

enum top_request top_screen_press(struct top_screen *screen, const struct top_page *page, int key)
{
    bool is_back = key == SCREEN_ESCAPE || key == SCREEN_BACKSPACE;
    if (key == SCREEN_OTHER_KEY)
        return TOP_NOTHING;
    if (screen->is_typing)
        type_filter(screen, key);
    else if (key == 'q')
        return TOP_QUIT;
    else if (screen->shows_help || key == '?' || key == 'h')
        screen->shows_help = !screen->shows_help;
    else if (key == 's')
        return TOP_SAVE;
    else if (key == 'p' || key == ' ')
        screen->is_paused = !screen->is_paused;
    else if (key == SCREEN_ENTER && screen->cursor < page->rows.count)
        set_focus(screen, page->rows.items[screen->cursor].function);
    else if (is_back && screen->view.focus != NO_FUNCTION)
        set_focus(screen, NO_FUNCTION);
    else if (!move_by_key(screen, page, key))
        change_view(screen, key);
    return TOP_NOTHING;
}

static void put_text(size_t row, enum style style, const char *text)
{
    char *printable = text_printable(text);
    screen_put(row, style, false, printable);
    free(printable);
}

static void draw_title(const struct top_screen *screen, const struct top_page *page)
{
    char *summary = top_page_summary(page);
    char *command = describe_command(page->interval->trace->files.items);
    char *title = memory_format("%s%s   %s", screen->is_paused ? "PAUSED  " : "", summary, command);
    put_text(0, STYLE_BOLD, title);
    free(title);
    free(command);
    free(summary);
}

static void draw_view(const struct top_page *page)
{
    static const char *const orders[TOP_SORT_COUNT] = {
        "self time", "total time", "calls", "mean", "median", "p99", "longest call", "name"};
    const struct top_view *view = &page->view;
    const struct trace_file *file = page->interval->trace->files.items;
    struct bytes line = {0};
    if (file->problems.count)
        bytes_print(&line, "Incomplete: %s ", file->problems.items[0]);
    if (view->focus != NO_FUNCTION)
        bytes_print(&line, "Callers (<-) and callees (->), on all threads. Esc goes back");
    else
        bytes_print(&line, "Sorted by %s. Rows: %s", orders[view->sort],
                    text_count(page->rows.count).text);
    if (*view->filter && view->focus == NO_FUNCTION)
        bytes_print(&line, ". Filter: %s", view->filter);
    if (view->frames == FRAMES_GUEST && page->figures.selection.options.functions)
        bytes_print(&line, ". g adds the VM's code");
    put_text(1, file->problems.count ? STYLE_BAD : STYLE_DIM, (const char *)line.items);
    free(line.items);
}

/* A function can be both a caller and a callee, so the nearest such row is taken. */
static void place_cursor(struct top_screen *screen, const struct top_page *page)
{
    size_t count = page->rows.count, old = screen->cursor, nearest = SIZE_MAX;
    for (size_t i = 0; i < count && screen->follows_row; i++) {
        const struct top_row *row = &page->rows.items[i];
        size_t distance = MAX(i, old) - MIN(i, old);
        if (row->function == screen->function && (!screen->id || row->id == screen->id) &&
            distance < nearest) {
            nearest = distance;
            screen->cursor = i;
        }
    }
    size_t sight = MAX(screen->rows_in_sight, 1);
    screen->cursor = MIN(screen->cursor, MAX(count, 1) - 1);
    screen->first_row = MIN(MIN(screen->first_row, screen->cursor), MAX(count, sight) - sight);
    screen->first_row = MAX(screen->first_row + sight, screen->cursor + 1) - sight;
}

struct pen {
    size_t row, cursor_row;
};

static void draw_line(void *context, enum style style, const char *line)
{
    struct pen *pen = context;
    screen_put(pen->row, style, pen->row == pen->cursor_row, line);
    pen->row++;
}

static void draw_table(struct top_screen *screen, const struct top_page *page, size_t columns)
{
    place_cursor(screen, page);
    struct pen pen = {ROWS_ABOVE - 1, ROWS_ABOVE + screen->cursor - screen->first_row};
    struct table table = top_page_table(page, screen->first_row, screen->rows_in_sight);
    table_end_in_lines(&table, columns, draw_line, &pen);
    if (!page->rows.count && screen->rows_in_sight)
        put_text(ROWS_ABOVE, STYLE_DIM,
                 page->figures.profile.rows.count ? "No function that ran passes the filter."
                                                  : "Nothing ran in this interval.");
}

static void draw_help(void)
{
    put_text(0, STYLE_BOLD, "Keys. Any but q goes back");
    for (size_t i = 0; i < COUNT_OF(manual); i++) {
        char *line = memory_format("%-6s %s", manual[i].keys, manual[i].help);
        put_text(i + 1, STYLE_PLAIN, line);
        free(line);
    }
}

static void draw_keys(const struct top_screen *screen, struct screen_size size)
{
    struct bytes line = {0};
    bytes_print(&line, "%s", "");
    if (screen->is_typing)
        bytes_print(&line, "Filter: %s_", screen->view.filter);
    for (size_t i = 0; i < COUNT_OF(manual) && manual[i].word && !screen->is_typing; i++) {
        if (line.count + strlen(manual[i].keys) + 1 + strlen(manual[i].word) > size.columns)
            break;
        bytes_print(&line, "%s %s  ", manual[i].keys, manual[i].word);
    }
    put_text(size.rows - 1, screen->is_typing ? STYLE_BOLD : STYLE_DIM, (const char *)line.items);
    free(line.items);
}

void top_screen_draw(struct top_screen *screen, const struct top_page *page, const char *status)
{
    struct screen_size size = screen_clear();
    bool has_footer = size.rows > ROWS_ABOVE + ROWS_BELOW;
    screen->rows_in_sight = MAX(size.rows, ROWS_ABOVE) - ROWS_ABOVE - (has_footer ? ROWS_BELOW : 0);
    if (screen->shows_help) {
        draw_help();
    } else if (page->interval) {
        draw_title(screen, page);
        draw_view(page);
        draw_table(screen, page, size.columns);
    } else {
        put_text(0, STYLE_BOLD, "Measuring the first interval...");
    }
    if (has_footer && !screen->shows_help) {
        put_text(size.rows - 2, STYLE_PLAIN, status);
        draw_keys(screen, size);
    }
    screen_show();
}
