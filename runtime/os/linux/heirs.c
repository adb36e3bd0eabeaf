#include "heirs.h"

#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "attach_layout.h"
#include "launches.h"
#include "os.h"
#include "plan.h"
#include "real.h"

#pragma weak _DYNAMIC
#define PRELOAD "LD_PRELOAD="

enum { WAIT_SECONDS = 5 };

static const char *own_path; /* NULL unless LD_PRELOAD can name it */
static const struct session_recording *recording;
static volatile bool is_waiting;

/* The recorder knows by its name that a thread may be borrowed here. */
OS_EXPORT void __ftrace_await(uint64_t deadline_ns, long recorder);

__attribute__((noinline)) void __ftrace_await(uint64_t deadline_ns, long recorder)
{
    is_waiting = true;
    while (is_waiting && os_monotonic_ns() < deadline_ns &&
           !(recorder && LINUX_CALL(kill, recorder, 0) == -ESRCH))
        LINUX_CALL(ppoll, 0, 0, &((struct timespec){0, 2000000}));
    is_waiting = false;
}

static const char *take_number(const char *text, uint64_t *number)
{
    for (*number = 0; *text && *text != ' '; text++)
        *number = *number << 4 | (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return text + (*text == ' ');
}

/* libc is not ready. */
static bool suits_preload(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == ' ' || *at == ':' || *at == '$')
            return false;
    return *path == '/' && !launches_begins_with(path, "/proc/");
}

void heirs_init(void)
{
    for (const struct link_map *map = _r_debug.r_map; map && _DYNAMIC; map = map->l_next)
        if (map->l_ld == _DYNAMIC && suits_preload(map->l_name))
            own_path = map->l_name;
    const char *setting = os_setting(ATTACH_AWAIT_VARIABLE);
    uint64_t nonce, deadline_ns, recorder;
    if (!setting)
        return;
    take_number(take_number(take_number(setting, &nonce), &deadline_ns), &recorder);
    if (deadline_ns - os_monotonic_ns() <= WAIT_SECONDS * 1000000000ULL && recorder <= INT32_MAX)
        __ftrace_await(deadline_ns, (long)recorder);
}

bool heirs_begin(const struct session_recording *ours)
{
    bool was_waiting = is_waiting;
    recording = ours;
    is_waiting = false;
    return was_waiting;
}

static char *put_number(char *text, uint64_t number)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        *text++ = "0123456789abcdef"[number >> shift & 15];
    *text = ' ';
    return text + 1;
}

static void write_setting(char *text)
{
    const struct session *session = recording->session;
    /* A robust mutex begins with its owner's id. */
    uint32_t recorder = *(const volatile uint32_t *)&session->recorder_alive & FUTEX_TID_MASK;
    text = put_number(stpcpy(text, ATTACH_AWAIT_VARIABLE "="), session->nonce);
    text = put_number(text, os_monotonic_ns() + WAIT_SECONDS * 1000000000ULL);
    put_number(text, recording->recorder_sees_ids ? recorder : 0)[-1] = 0;
}

struct launch {
    const char *path;
    bool searches;
    char *const *words;
    /* For posix_spawn(). */
    bool spawns;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int launch_with(const struct launch *launch, char *const *environment)
{
    if (launch->spawns)
        return (launch->searches ? REAL(posix_spawnp) : REAL(posix_spawn))(
            launch->pid, launch->path, launch->actions, launch->attributes, launch->words,
            environment);
    return (launch->searches ? REAL(execvpe) : REAL(execve))(launch->path, launch->words,
                                                             environment);
}

/* After vfork(), only the stack may be used. */
static int launch_heir(const struct launch *launch, char *const *environment)
{
    const char *others = launches_value(environment, "LD_PRELOAD");
    char preload[sizeof PRELOAD + strlen(own_path) + 1 + strlen(others)];
    char *end = stpcpy(stpcpy(preload, PRELOAD), others);
    if (!launches_contains(others, own_path))
        stpcpy(stpcpy(end, *others ? ":" : ""), own_path);
    char setting[sizeof ATTACH_AWAIT_VARIABLE + 3 * sizeof "0123456789abcdef"];
    write_setting(setting);

    size_t count = 0, kept = 2;
    while (environment && environment[count])
        count++;
    char *all[count + 3];
    all[0] = preload;
    all[1] = setting;
    for (size_t i = 0; i < count; i++)
        if (!launches_begins_with(environment[i], PRELOAD) &&
            !launches_begins_with(environment[i], ATTACH_AWAIT_VARIABLE "="))
            all[kept++] = environment[i];
    all[kept] = NULL;
    return launch_with(launch, all);
}

static int launch(const struct launch *launch, char *const *environment)
{
    enum launched kind = launches_examine(launch->path, launch->searches);
    if (kind == LAUNCHED_TAKES_PRELOAD && own_path && LINUX_CALL(faccessat, 0, own_path, R_OK) == 0)
        return launch_heir(launch, environment);
    if (kind != LAUNCHED_NOTHING)
        recording->session->losses |= DOUBT_LATE_PROGRAM;
    return launch_with(launch, environment);
}

static int our_execve(const char *path, char *const *words, char *const *environment)
{
    return launch(&(struct launch){path, false, .words = words}, environment);
}

static int our_execvpe(const char *path, char *const *words, char *const *environment)
{
    return launch(&(struct launch){path, true, .words = words}, environment);
}

static int our_execv(const char *path, char *const *words)
{
    return our_execve(path, words, environ);
}

static int our_execvp(const char *path, char *const *words)
{
    return our_execvpe(path, words, environ);
}

static int launch_list(enum interposed which, const char *path, char *first, va_list list)
{
    size_t count = 0;
    va_list again;
    va_copy(again, list);
    for (const char *word = first; word; word = va_arg(again, char *))
        count++;
    char *const *environment = which == WHICH_execle ? va_arg(again, char *const *) : environ;
    va_end(again);
    char *words[count + 1];
    for (size_t i = 0; i <= count; i++)
        words[i] = i ? va_arg(list, char *) : first;
    return launch(&(struct launch){path, which == WHICH_execlp, .words = words}, environment);
}

#define LISTED(name)                                               \
    static int our_##name(const char *path, char *first, ...)      \
    {                                                              \
        va_list list;                                              \
        va_start(list, first);                                     \
        int result = launch_list(WHICH_##name, path, first, list); \
        va_end(list);                                              \
        return result;                                             \
    }
LISTED(execl)
LISTED(execlp)
LISTED(execle)

#define SPAWNING(name, searches)                                                                   \
    static int our_##name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
                          const posix_spawnattr_t *attributes, char *const *words,                 \
                          char *const *environment)                                                \
    {                                                                                              \
        return launch(&(struct launch){path, searches, words, true, pid, actions, attributes},     \
                      environment);                                                                \
    }
SPAWNING(posix_spawn, false)
SPAWNING(posix_spawnp, true)

void *heirs_stand_in(enum interposed which)
{
#define OURS(name) [WHICH_##name] = our_##name
    static void *const stand_ins[INTERPOSED_COUNT] = {
        OURS(execv),  OURS(execvp), OURS(execve),      OURS(execvpe),      OURS(execl),
        OURS(execlp), OURS(execle), OURS(posix_spawn), OURS(posix_spawnp),
    };
    if (!recording || plan_in_force->recording != &recording->recording)
        return NULL;
    if (which == WHICH_system || which == WHICH_popen)
        recording->session->losses |= DOUBT_LATE_PROGRAM;
    return stand_ins[which];
}
