#include "stand_ins.h"

#include <dlfcn.h>
#include <pthread.h>

#include "follow.h"
#include "in_line.h"

#define X(name) WHICH_##name,
enum { IN_LINE_STAND_INS(X) WHICH_pthread_create, STAND_INS };
#undef X

bool stand_ins_are_in_place;
static void *real_functions[STAND_INS];

/* Set while this thread is inside the real pthread_create(), until glibc readies the new one. */
static _Thread_local bool expects_thread OS_STATIC_TLS;

static void *next_function(unsigned which)
{
#define X(name) #name,
    static const char *const names[] = {IN_LINE_STAND_INS(X) "pthread_create"};
    if (!real_functions[which])
        real_functions[which] = dlsym(RTLD_NEXT, names[which]);
    return real_functions[which];
}

/* A lookup later would take the loader's lock, and spoil dlerror(). A glibc that lacks _Fork() has
 * no program that calls it. */
void in_line_init(void)
{
    if (linux_has_sanitizer() || !next_function(WHICH__dl_allocate_tls))
        return;
    for (unsigned which = 0; which < STAND_INS; which++)
        next_function(which);
    /* With the runtime behind libc in the order of search, these would be the same. */
    stand_ins_are_in_place =
        real_functions[WHICH_syscall] && real_functions[WHICH_pthread_create] &&
        dlsym(RTLD_DEFAULT, "clone") != real_functions[WHICH_clone] &&
        dlsym(RTLD_DEFAULT, "_dl_allocate_tls") != real_functions[WHICH__dl_allocate_tls];
    dlerror();
}

static void lower(struct thread *thread, void *argument)
{
    enum in_line most = *(const enum in_line *)argument;
    process_lock();
    wishes.in_line = most < wishes.in_line ? most : wishes.in_line;
    control_apply(thread);
    process_unlock();
}

static void limit_in_line(enum in_line most)
{
    if (wishes.in_line > most || plan_in_force->in_line > most)
        thread_run(lower, &most);
}

void *stand_in_called(unsigned which, const long *arguments)
{
    bool is_expected = which <= WHICH__dl_allocate_tls_init && expects_thread;
    if (is_expected)
        expects_thread = false;
    else if (which != WHICH_syscall || stand_ins_must_hear_of(arguments[0]))
        limit_in_line(IN_LINE_NONE);
    /* The program is to find the base as it would without us. */
    bool may_read_base =
        which == WHICH_arch_prctl || (which == WHICH_syscall && arguments[0] == SYS_arch_prctl);
    if (may_read_base && os_self()->stream.in_line_pages) {
        os_self()->stream.in_line_pages = 0;
        in_line_set_base(NULL);
    }
    return next_function(which);
}

struct birth {
    void *(*start)(void *argument);
    void *argument;
    uint64_t mask; /* the parent's, before it held its signals */
};

static void *begin_thread(void *argument)
{
    struct birth birth = *(const struct birth *)argument;
    os_free(argument, sizeof birth);
    thread_run(control_lock_and_apply, NULL); /* which gives the thread its counters */
    /* Any other mask came from the thread's attributes. */
    uint64_t mask = 0, glibcs = LINUX_SIGNAL(32) | LINUX_SIGNAL(33);
    LINUX_CALL(rt_sigprocmask, SIG_BLOCK, 0, &mask, sizeof mask);
    if ((mask | glibcs) == (birth.mask | LINUX_PATIENT_SIGNALS | glibcs))
        LINUX_CALL(rt_sigprocmask, SIG_UNBLOCK, &(uint64_t){LINUX_PATIENT_SIGNALS & ~birth.mask}, 0,
                   sizeof mask);
    return birth.start(birth.argument);
}

OS_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                             void *(*start)(void *argument), void *argument)
{
    __typeof__(pthread_create) *create = next_function(WHICH_pthread_create);
    struct birth *birth = wishes.in_line ? os_allocate(sizeof *birth) : NULL;
    limit_in_line(birth ? IN_LINE_SOME : IN_LINE_NONE);
    if (!birth)
        return create(thread, attributes, start, argument);
    *birth = (struct birth){start, argument, 0};
    LINUX_CALL(rt_sigprocmask, SIG_BLOCK, 0, &birth->mask, sizeof birth->mask);
    os_hold_signals();
    expects_thread = true;
    int failure = create(thread, attributes, begin_thread, birth);
    /* This glibc makes threads in a way that the stand-ins do not see. */
    if (!failure && expects_thread)
        limit_in_line(IN_LINE_NONE);
    expects_thread = false;
    os_release_signals();
    if (failure)
        os_free(birth, sizeof *birth);
    return failure;
}
