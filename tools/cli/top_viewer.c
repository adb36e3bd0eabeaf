#include "cli/top_viewer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "cli/top_screen.h"
#include "cli/top_streams.h"
#include "present/message.h"
#include "present/screen.h"
#include "present/system.h"

enum {
    LOOK_EVERY_MS = 100, /* at the terminal's size, and the command's output */
    NOTICE_MS = 5000,    /* before that output may take a notice's place */
    /* Slices that may wait. Later ones are skipped. */
    SCREEN_BACKLOG = 2,
    OUTPUT_BACKLOG = 64,
};

/* From the recorder's thread to the viewer's: a notice, or else a slice. */
struct letter {
    char *notice;
    struct record_slice slice;
    unsigned skipped;
};

/* It is in use while it is the latest, or is on the page. */
struct open_slice {
    struct interval interval;
    FILE *file;
};

static struct {
    struct record_watcher watcher;
    struct top_settings settings;
    bool wants_screen;
    int mail[2];
    pthread_t thread;
    _Atomic unsigned backlog;

    /* The recorder's. */
    bool is_running;
    unsigned skipped;

    /* The viewer's, while it runs. */
    bool has_screen;
    enum top_ending ending;
    struct open_slice *latest, *shown;
    struct top_page page;
    struct top_screen screen;
    struct top_streams streams;
    owned_texts held_notices;
    char *status;
    uint64_t notice_ms;
} viewer;

static void let_go(struct open_slice *slice)
{
    if (!slice || slice == viewer.latest || slice == viewer.shown)
        return;
    interval_close(&slice->interval);
    fclose(slice->file);
    free(slice);
}

static void show_latest(void)
{
    struct open_slice *old = viewer.shown;
    viewer.shown = viewer.latest;
    top_page_set(&viewer.page, &viewer.shown->interval, &viewer.screen.view);
    let_go(old);
}

static void close_screen(void)
{
    if (!viewer.has_screen)
        return;
    viewer.has_screen = false;
    screen_close();
    top_streams_release(&viewer.streams);
    for (size_t i = 0; i < viewer.held_notices.count; i++)
        say("%s", viewer.held_notices.items[i]);
    owned_texts_free(viewer.held_notices);
}

/* The recorder passes the signal on to a command, and leaves a process that it attached to. */
static void stop_recording(enum top_ending ending)
{
    close_screen();
    if (viewer.ending == TOP_RECORDING_ENDED)
        kill(getpid(), SIGTERM);
    viewer.ending = ending;
}

static void set_status(char *text)
{
    free(viewer.status);
    viewer.status = text;
}

static void take_notice(char *notice)
{
    if (!viewer.has_screen) {
        say("%s", notice);
        free(notice);
        return;
    }
    *ARRAY_ADD(viewer.held_notices) = notice;
    set_status(memory_format("ftrace: %.*s", (int)strcspn(notice, "\n"), notice));
    viewer.notice_ms = system_milliseconds();
}

static bool open_slice(const struct record_slice *given, struct error *error)
{
    if (!given->file)
        return fail(error, "cannot write a temporary file: %s. Free some space in /tmp.",
                    strerror(given->failure));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(given->file));
    struct open_slice slice = {.file = given->file}, *earlier = viewer.latest;
    if (!interval_open(&slice.interval, path, given->from_ns, given->to_ns,
                       earlier ? &earlier->interval : NULL, error)) {
        fclose(given->file);
        return false;
    }
    viewer.latest = memcpy(memory_new(1, sizeof slice), &slice, sizeof slice);
    let_go(earlier);
    return true;
}

static void print_page(uint64_t limit, unsigned skipped)
{
    top_page_print(&viewer.page, limit, skipped);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    int failure = errno;
    clearerr(stdout);
    if (failure != EPIPE)
        say("cannot write the output: %s.", strerror(failure));
    stop_recording(failure == EPIPE ? TOP_USER_QUIT : TOP_FAILED);
}

/* The last slice is of any length, and a moment says less than the whole interval before it. */
static bool is_worth_a_screen(const struct record_slice *slice)
{
    return !viewer.shown || (!viewer.screen.is_paused &&
                             slice->to_ns - slice->from_ns >= viewer.settings.interval_ns / 2);
}

static void take_slice(const struct letter *letter)
{
    struct error error;
    if (viewer.ending != TOP_RECORDING_ENDED) {
        if (letter->slice.file)
            fclose(letter->slice.file);
    } else if (!open_slice(&letter->slice, &error)) {
        stop_recording(TOP_FAILED);
        say("%s", error.message);
    } else if (!viewer.has_screen) {
        show_latest();
        bool is_empty_end = letter->slice.is_last && !viewer.page.figures.profile.rows.count;
        if (!is_empty_end || output_format == FORMAT_JSON)
            print_page(viewer.settings.limit, letter->skipped);
    } else if (is_worth_a_screen(&letter->slice)) {
        show_latest();
    } else {
        struct interval_figures unseen =
            interval_measure(&viewer.latest->interval, (struct interval_query){0});
        interval_figures_free(&unseen);
    }
    viewer.backlog--;
}

static void draw(void)
{
    if (viewer.has_screen)
        top_screen_draw(&viewer.screen, &viewer.page, viewer.status ? viewer.status : "");
}

/* Each key meets the picture that the one before it made. */
static void take_keys(void)
{
    for (int key; viewer.has_screen && (key = screen_read_key()) != SCREEN_NO_KEY; draw()) {
        bool was_paused = viewer.screen.is_paused;
        enum top_request request = top_screen_press(&viewer.screen, &viewer.page, key);
        if (request == TOP_QUIT)
            stop_recording(TOP_USER_QUIT);
        else if (request == TOP_SAVE)
            viewer.watcher.wants_snapshot = true;
        else if (viewer.shown && was_paused && !viewer.screen.is_paused)
            show_latest();
        else if (viewer.shown)
            top_page_set(&viewer.page, &viewer.shown->interval, &viewer.screen.view);
    }
}

/* True if there is something new to draw. */
static bool look_around(void)
{
    bool shows_notice = viewer.notice_ms && system_milliseconds() - viewer.notice_ms < NOTICE_MS;
    char *line = shows_notice ? NULL : top_streams_news(&viewer.streams);
    if (line)
        set_status(line);
    return screen_resize() || line;
}

/* False when the recorder has no more to say. */
static bool take_letter(void)
{
    struct letter letter;
    if (read(viewer.mail[0], &letter, sizeof letter) != sizeof letter)
        return false;
    if (letter.notice)
        take_notice(letter.notice);
    else
        take_slice(&letter);
    draw();
    return true;
}

/* The table stays in the terminal, so that a command that ends leaves something to read. */
static void finish(void)
{
    bool leaves_table = viewer.has_screen && viewer.shown;
    close_screen();
    top_streams_release(&viewer.streams);
    if (leaves_table)
        print_page(viewer.settings.limit, 0);
    top_page_free(&viewer.page);
    struct open_slice *latest = viewer.latest, *shown = viewer.shown;
    viewer.latest = viewer.shown = NULL;
    let_go(shown == latest ? NULL : shown);
    let_go(latest);
    free(viewer.status);
}

static void *view(void *unused)
{
    viewer.has_screen = viewer.wants_screen && screen_open();
    draw();
    for (bool goes_on = true; goes_on;) {
        struct pollfd polls[] = {{viewer.mail[0], POLLIN},
                                 {viewer.has_screen ? screen_keyboard() : -1, POLLIN}};
        poll(polls, COUNT_OF(polls), viewer.has_screen ? LOOK_EVERY_MS : -1);
        if (polls[1].revents & (POLLHUP | POLLERR | POLLNVAL))
            stop_recording(TOP_USER_QUIT);
        take_keys();
        if (viewer.has_screen && look_around())
            draw();
        goes_on = !polls[0].revents || take_letter();
    }
    finish();
    return unused;
}

/* The recorder's signals stay with its thread. Ctrl-Z goes to the viewer's, since ncurses handles
 * it by redrawing. */
static void begin(void *unused)
{
    (void)unused;
    static const int ours[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGSEGV, SIGBUS,
                               SIGFPE,  SIGILL,  SIGTRAP, SIGSYS};
    sigset_t blocked, original;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        sigdelset(&blocked, ours[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &original);
    int failure = pthread_create(&viewer.thread, NULL, view, NULL);
    if (!failure)
        sigaddset(&original, SIGTSTP);
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    viewer.is_running = !failure;
    if (failure) {
        say("cannot start a thread: %s. Raise `ulimit -u`.", strerror(failure));
        stop_recording(TOP_FAILED);
    }
}

static bool post(struct letter letter)
{
    return viewer.is_running && write(viewer.mail[1], &letter, sizeof letter) == sizeof letter;
}

static void take(void *unused, struct record_slice slice)
{
    (void)unused;
    bool has_room = viewer.backlog++ < (viewer.wants_screen ? SCREEN_BACKLOG : OUTPUT_BACKLOG);
    if ((has_room || slice.is_last) && post((struct letter){NULL, slice, viewer.skipped})) {
        viewer.skipped = 0;
        return;
    }
    viewer.backlog--;
    viewer.skipped++;
    if (slice.file)
        fclose(slice.file);
}

static void notify(const char *message)
{
    char *notice = memory_format("%s", message);
    if (post((struct letter){.notice = notice}))
        return;
    free(notice);
    if (!viewer.is_running)
        say("%s", message);
}

static void end(void *unused)
{
    (void)unused;
    close(viewer.mail[1]);
    if (viewer.is_running)
        pthread_join(viewer.thread, NULL);
    viewer.is_running = false;
}

void top_viewer_prepare(const struct top_settings *settings, struct record_options *options)
{
    viewer.settings = *settings;
    viewer.screen.view = settings->view;
    viewer.wants_screen = output_format == FORMAT_TEXT && screen_prepare();
    viewer.watcher = (struct record_watcher){
        .interval_ns = settings->interval_ns, .begin = begin, .take = take, .end = end};
    viewer.streams = top_streams_open(viewer.wants_screen, viewer.watcher.streams);
    if (pipe2(viewer.mail, O_CLOEXEC | O_NONBLOCK) != 0)
        die("cannot make a pipe: %s. Raise `ulimit -n`.", strerror(errno));
    options->watcher = &viewer.watcher;
    options->notify = notify;
}

enum top_ending top_viewer_ending(void)
{
    return viewer.ending;
}
