/* Turns Ruby's call events into guest frames. A hook sees one Ractor, whose lock guards all this.
 */
#include <ruby.h>
#include <ruby/ractor.h>

#include "common/adapter.h"
#include "common/stack.h"
#include "common/vm.h"
#include "ruby/functions.h"

enum {
    CALLS = RUBY_EVENT_CALL | RUBY_EVENT_C_CALL | RUBY_EVENT_B_CALL,
    RETURNS = RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN | RUBY_EVENT_B_RETURN,
    SWITCHES = RUBY_EVENT_FIBER_SWITCH | RUBY_EVENT_THREAD_BEGIN,
};

static struct table fibers;
static _Thread_local struct stack *stack; /* of the fiber that runs */
static VALUE start_ractor;

/* A fiber's object may move, and its data does not. A new fiber may have the address of one that
 * was dropped half way, and is told by having no frames. */
static void switch_fiber(void)
{
    const void *fiber = DATA_PTR(rb_fiber_current());
    stack = stack_of_fiber(&fibers, fiber);
    ftrace_switch(fiber);
    VALUE top;
    if (stack->depth && !rb_profile_frames(0, 1, &top, NULL)) {
        ftrace_restore(0);
        stack->depth = 0;
    }
}

/* A return is matched by its kind and its method's name, since a stack overflow leaves some frames
 * without one. A name that is in use as a method's does not move. */
static const void *key_of(rb_trace_arg_t *event, rb_event_flag_t kind)
{
    bool is_block = kind & (RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN);
    return is_block ? NULL : (const void *)rb_tracearg_method_id(event);
}

static void take_event(VALUE unused, rb_trace_arg_t *event)
{
    (void)unused;
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    if (!stack || kind & SWITCHES)
        switch_fiber();
    if (kind & CALLS) {
        struct frame frame = {.key = key_of(event, kind), .function = functions_find(event)};
        if ((VALUE)frame.key == start_ractor && rb_tracearg_self(event) == rb_cRactor)
            ftrace_missed();
        stack_push(stack, frame);
        ftrace_enter(frame.function);
    } else if (kind & RETURNS) {
        size_t depth = stack_find(stack, key_of(event, kind));
        if (depth)
            stack_exit_to(stack, depth - 1);
    }
}

static void hook(void *unused)
{
    (void)unused;
    rb_add_event_hook2((rb_event_hook_func_t)(void *)take_event, CALLS | RETURNS | SWITCHES, Qnil,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
}

static void rehearse(void *program)
{
    rb_proc_call_with_block((VALUE)program, 0, NULL, Qnil);
}

/* The program defines nothing, and calls only what is its own. */
static VALUE make_rehearsal(VALUE unused)
{
    (void)unused;
    return rb_eval_string("o = ::Object.new; def o.leaf(x) = yield(x); def o.run = "
                          "(i = 0; (leaf(i) { }; itself; leaf(i) { }; itself) while (i += 1) <= 20)"
                          "; -> { o.run }");
}

/* For `ruby -r`, which a Ruby without a shared library needs. */
ADAPTER_EXPORT void Init_ftrace(void)
{
    enum { EVENTS = 2 * (2 + 20 * 6) };
    if (start_ractor)
        return;
    start_ractor = ID2SYM(rb_intern("new"));
    functions_open();
    int failure = vm_is_traced((void *)rb_eval_string);
    VALUE program = failure ? Qnil : rb_protect(make_rehearsal, Qnil, &failure);
    if (failure) {
        rb_set_errinfo(Qnil);
        hook(NULL);
        return;
    }
    adapter_calibrate(&(struct rehearsal){rehearse, hook, (void *)program, EVENTS});
    functions_forget();
    RB_GC_GUARD(program);
}

void ftrace_adapter_boot(const char *path, char **arguments)
{
    (void)path, (void)arguments;
    Init_ftrace();
}
