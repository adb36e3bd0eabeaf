/* The API by which a program marks its own calls: tags, zones and counters. Each is found by its
 * name at every use, so a name may be made at run time. */
#include <ftrace.h>
#include <string.h>

#include "arena.h"
#include "control.h"
#include "follow.h"
#include "guests.h"
#include "keys.h"
#include "log.h"
#include "loss.h"
#include "os.h"
#include "runtime.h"
#include "value.h"

enum { NAME_LIMIT = 16384, PLACES = 2 * NAME_LIMIT };
enum mark_kind { MARK_TAG, MARK_COUNTER, MARK_ZONE };

struct mark {
    const char *name; /* of which KEY_NAME_LIMIT bytes count */
    const char *file; /* a zone's, compared by address */
    int line;
    enum mark_kind kind;
    uint32_t id; /* of a key or a guest function; 0 if there is none */
};

/* By hash, with open addressing. It is read without the lock, so nothing in it ever moves. */
struct marks {
    _Atomic size_t count;
    const struct mark *places[PLACES];
};

static struct marks *marks;

/* The mark, or NULL; `place` gets where it is or would go. It uses no libc, whose functions may be
 * the program's own, and traced. */
static const struct mark *find(struct marks *in, const struct mark *wanted, size_t *place)
{
    const char *name = wanted->name;
    uint32_t hash = (uint32_t)wanted->line;
    for (size_t i = 0; i < KEY_NAME_LIMIT && name[i]; i++)
        hash = hash * 33 + (unsigned char)name[i];
    for (size_t at = hash * 0x9e3779b1u >> 17;; at++) {
        *place = at % PLACES;
        const struct mark *mark = __atomic_load_n(&in->places[*place], __ATOMIC_ACQUIRE);
        if (!mark)
            return NULL;
        size_t same = 0;
        while (mark->name[same] && mark->name[same] == name[same])
            same++;
        if ((same == KEY_NAME_LIMIT || mark->name[same] == name[same]) &&
            mark->kind == wanted->kind && mark->file == wanted->file && mark->line == wanted->line)
            return mark;
    }
}

static uint32_t new_id(const struct mark *mark)
{
    if (mark->kind == MARK_ZONE) {
        const struct catalog_entry *zone = guests_define(
            &(struct catalog_entry){.line = mark->line > 0 ? (uint32_t)mark->line : 0,
                                    .name = mark->name,
                                    .short_name = mark->name,
                                    .file = mark->file ? mark->file : "",
                                    .module = "(zones)", /* by which the tools know one */
                                    .is_guest = true});
        return zone ? zone->id : 0;
    }
    bool is_tag = mark->kind == MARK_TAG;
    const struct key *key =
        keys_add(&(struct key){.numbers = {.role = is_tag ? VALUE_MARK : VALUE_COUNTER,
                                           .type = is_tag ? VALUE_SIGNED : VALUE_DOUBLE},
                               .name = mark->name});
    return key ? key->numbers.id : 0;
}

static const struct mark *copy_of(const struct mark *wanted)
{
    size_t length = strnlen(wanted->name, KEY_NAME_LIMIT);
    struct mark *mark = marks->count < NAME_LIMIT ? arena_take(sizeof *mark + length + 1) : NULL;
    if (!mark)
        return NULL;
    *mark = *wanted;
    mark->name = memcpy(mark + 1, wanted->name, length);
    mark->id = new_id(mark);
    return mark;
}

/* The recording is told of a name before another thread can find it. */
static void define(struct thread *thread, void *argument)
{
    struct mark *wanted = argument;
    bool is_timed = thread->policy == POLICY_TIME && !follow_is_due(thread);
    if (is_timed)
        log_pause(thread);
    process_lock();
    if (!marks)
        PUBLISH(marks, arena_take(sizeof *marks));
    size_t place;
    const struct mark *mark = marks ? find(marks, wanted, &place) : NULL;
    bool is_new = marks && !mark && (mark = copy_of(wanted));
    if (is_timed)
        log_resume(thread);
    if (is_new) {
        control_apply(thread);
        marks->count++;
        PUBLISH(marks->places[place], mark);
    }
    wanted->id = mark ? mark->id : 0;
    process_unlock();
}

static uint32_t id_of(struct mark wanted)
{
    wanted.name = wanted.name ? wanted.name : "?";
    struct marks *table = __atomic_load_n(&marks, __ATOMIC_ACQUIRE);
    size_t place;
    const struct mark *mark = table ? find(table, &wanted, &place) : NULL;
    if (mark)
        return mark->id;
    if (!table || table->count < NAME_LIMIT)
        thread_run(define, &wanted);
    if (!wanted.id && table && table->count == NAME_LIMIT)
        loss_add(LOSS_MARK_NAMES);
    return wanted.id;
}

static void seek(struct thread *thread, void *unused)
{
    (void)unused;
    process_lock();
    control_seek(thread);
    control_apply(thread);
    process_unlock();
}

/* A program that has marks and no sites looks for its recording at the first of them. */
static bool is_on(void)
{
    if (!guest_is_on && !control_has_sought()) {
        runtime_init();
        thread_run(seek, NULL);
    }
    return guest_is_on;
}

/* The thread, if it is to log a value with that name. */
static struct thread *logger_for(const char *name, enum mark_kind kind, uint32_t *key)
{
    bool is_wanted = is_on() && event_logger() && (*key = id_of((struct mark){name, .kind = kind}));
    return is_wanted ? event_logger() : NULL;
}

OS_EXPORT void ftrace_annotate(const char *key, const char *text)
{
    uint32_t id;
    struct thread *thread = logger_for(key, MARK_TAG, &id);
    if (!thread)
        return;
    size_t length = 0;
    /* Volatile, or the compiler might make a strnlen() of it. */
    for (const volatile char *at = text; at && length <= VALUE_TEXT_LIMIT && *at; at++)
        length++;
    value_log_text(thread, id, text, length, false);
}

OS_EXPORT void ftrace_annotate_int(const char *key, int64_t value)
{
    uint32_t id;
    struct thread *thread = logger_for(key, MARK_TAG, &id);
    if (thread)
        value_log_bits(thread, id, (uint64_t)value);
}

OS_EXPORT void ftrace_counter(const char *name, double value)
{
    uint32_t id;
    struct thread *thread = logger_for(name, MARK_COUNTER, &id);
    if (!thread)
        return;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    event_timed_note(thread, NOTE_ALIVE, 0);
    value_log_bits(thread, id, bits);
}

OS_EXPORT ftrace_function ftrace_zone_begin(const char *name, const char *file, int line)
{
    ftrace_function zone = is_on() ? id_of((struct mark){name, file, line, MARK_ZONE, 0}) : 0;
    ftrace_enter(zone);
    return zone;
}

OS_EXPORT void ftrace_zone_end(const ftrace_function *zone)
{
    ftrace_exit(*zone);
}
