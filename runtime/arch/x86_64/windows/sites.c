/* Light code: what branch sites and guest calls run on Windows. */
#include <ftrace.h>

#include "event.h"
#include "guests.h"
#include "module.h"

_Static_assert(offsetof(struct ftrace_module_state, hook) == 8, "rehearse_sites() calls it there");

/* The address that the operand which ends at `end` refers to. */
static const char *operand_before(const char *end)
{
    ftrace_offset offset;
    __builtin_memcpy(&offset, end - sizeof offset, sizeof offset);
    return end + offset;
}

/* `test` is the instruction after the site's call, whose operand leads to the module. */
void site_reached(const char *test, uintptr_t stack)
{
    const struct ftrace_module_state *state =
        (const void *)(operand_before(test) - offsetof(struct ftrace_module_state, hook));
    const struct module *module = state->runtime;
    size_t offset =
        (size_t)(operand_before(test + ARCH_SITE_SIZE) - (const char *)module->functions);
    uint32_t function = module->first_id + (uint32_t)(offset / sizeof *module->functions);
    enum ftrace_site_kind kind = ftrace_site_kind_of(offset % sizeof *module->functions);
    event_from_site(site_word(function, kind), stack, (uintptr_t)test);

    /* The reader holds a landing open until its catch, which a static C++ library never reports. */
    struct thread *thread = kind == FTRACE_SITE_LAND ? event_logger() : NULL;
    if (thread)
        event_timed_note(thread, NOTE_CATCH, event_stack_bits(stack));
}

static void guest_event(ftrace_function function, enum ftrace_site_kind kind)
{
    if (guest_is_on && (function %= EVENT_FUNCTION_LIMIT))
        event_from_site(site_word(function, kind), 0, 0);
}

OS_EXPORT void ftrace_enter(ftrace_function function)
{
    guest_event(function, FTRACE_SITE_ENTER);
}

OS_EXPORT void ftrace_exit(ftrace_function function)
{
    guest_event(function, FTRACE_SITE_EXIT);
}

/* The same code serves every sink. */
void arch_set_guest_hooks(enum stub stub)
{
    (void)stub;
}

const struct ftrace_descriptor rehearsal_function;
static struct module rehearsal_module = {.functions = &rehearsal_function, .first_id = 1};
const struct ftrace_module_state rehearsal_state = {1, arch_branch_hook, &rehearsal_module};
void rehearse_sites(void);

void arch_rehearse(enum stub stub)
{
    (void)stub;
    rehearse_sites();
}
