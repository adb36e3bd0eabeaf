#include "present/screen.h"

#include "present/message.h"

/* Last, since their many macros have common names. */
#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>
#undef columns

enum { ESCAPE_WAIT_MS = 50 };

static FILE *keyboard;
static SCREEN *screen;
static struct sigaction on_stop;

/* What undoes screen_open(), in a form that a signal handler can use. */
static struct {
    volatile sig_atomic_t is_needed;
    struct termios modes;
    char text[256];
    size_t length;
} undo;

static void undo_at_once(void)
{
    if (!undo.is_needed)
        return;
    undo.is_needed = false;
    if (write(STDOUT_FILENO, undo.text, undo.length) >= 0)
        tcsetattr(STDOUT_FILENO, TCSANOW, &undo.modes);
}

static void on_fatal_signal(int number)
{
    undo_at_once();
    raise(number);
}

static void on_death(const char *message)
{
    (void)message;
    undo_at_once();
}

static void on_exhaustion(void)
{
    undo_at_once();
    message_out_of_memory();
}

static int add_to_undo(int byte)
{
    if (undo.length < sizeof undo.text)
        undo.text[undo.length++] = (char)byte;
    return byte;
}

static bool is_fatal(int number)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (harmless[i] == number)
            return false;
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

static void guard_exits(void)
{
    const char *const steps[] = {exit_attribute_mode, keypad_local, cursor_normal, exit_ca_mode};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i])
            tputs(steps[i], 1, add_to_undo);
    undo.is_needed = true;
    message_on_death = on_death;
    memory_exhausted = on_exhaustion;
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};
    for (int number = 1; number < NSIG; number++)
        if (is_fatal(number))
            sigaction(number, &action, NULL);
}

bool screen_prepare(void)
{
    int status;
    if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &status) != OK)
        return false;
    bool can_move = cursor_address != NULL;
    del_curterm(cur_term);
    keyboard = !can_move ? NULL : isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (keyboard)
        setlocale(LC_CTYPE, "");
    return keyboard != NULL;
}

bool screen_open(void)
{
    sigaction(SIGTSTP, NULL, &on_stop);
    if (tcgetattr(STDOUT_FILENO, &undo.modes) != 0 || !(screen = newterm(NULL, stdout, keyboard)))
        return false;
    guard_exits();
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(ESCAPE_WAIT_MS);
    screen_resize();
    return true;
}

void screen_close(void)
{
    endwin();
    undo.is_needed = false;
    sigaction(SIGTSTP, &on_stop, NULL); /* ncurses' handler would bring the picture back */
    delscreen(screen);
}

int screen_keyboard(void)
{
    return fileno(keyboard);
}

int screen_read_key(void)
{
    static const int keys[][2] = {
        {ERR, SCREEN_NO_KEY},          {'\r', SCREEN_ENTER},
        {KEY_ENTER, SCREEN_ENTER},     {'\b', SCREEN_BACKSPACE},
        {KEY_UP, SCREEN_UP},           {KEY_BACKSPACE, SCREEN_BACKSPACE},
        {KEY_DOWN, SCREEN_DOWN},       {KEY_LEFT, SCREEN_LEFT},
        {KEY_RIGHT, SCREEN_RIGHT},     {KEY_PPAGE, SCREEN_PAGE_UP},
        {KEY_NPAGE, SCREEN_PAGE_DOWN}, {KEY_HOME, SCREEN_HOME},
        {KEY_END, SCREEN_END},
    };
    int key = getch();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == key)
            return keys[i][1];
    return key < SCREEN_UP ? key : SCREEN_OTHER_KEY;
}

/* SIGWINCH is the recorder's, which passes it on, so ncurses never hears of it. */
bool screen_resize(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col &&
           is_term_resized(size.ws_row, size.ws_col) && resizeterm(size.ws_row, size.ws_col) == OK;
}

struct screen_size screen_clear(void)
{
    erase();
    return (struct screen_size){(size_t)LINES, (size_t)COLS};
}

void screen_put(size_t row, enum style style, bool is_inverse, const char *text)
{
    if (row >= (size_t)LINES)
        return;
    move((int)row, 0);
    attrset((style == STYLE_DIM     ? A_DIM
             : style == STYLE_PLAIN ? A_NORMAL
                                    : A_BOLD) |
            (is_inverse ? A_REVERSE : A_NORMAL));
    int room = COLS;
    while (*text && room) {
        size_t size = 1;
        while ((text[size] & 0xc0) == 0x80)
            size++;
        wchar_t wide;
        if (mbrtowc(&wide, text, size, &(mbstate_t){0}) != size || wcwidth(wide) < 0)
            wide = L'?'; /* the locale is not UTF-8 */
        if (wcwidth(wide) > room)
            break;
        addnwstr(&wide, 1);
        room -= wcwidth(wide);
        text += size;
    }
    for (; is_inverse && room; room--)
        addch(' ');
}

/* All of it, since the terminal may have shrunk and grown again unseen, or been written to. */
void screen_show(void)
{
    redrawwin(stdscr);
    refresh();
}
