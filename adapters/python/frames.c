#include "python/frames.h"

#include "common/stack.h"

static _Atomic unsigned period;

/* A task's frames are all suspended between its steps, so its fiber is empty by then, and a step
 * needs only an address that no other has at the time. */
static _Thread_local const void *task;

static void leave_task(const struct frame *frame)
{
    if (frame->kind == KIND_TASK)
        ftrace_switch(task = frame->other);
}

static void exit_to(struct stack *stack, size_t depth)
{
    while (stack->depth > depth) {
        stack_exit_to(stack, stack->depth - 1);
        leave_task(&stack->frames[stack->depth]);
    }
}

static struct stack *current_stack(void)
{
    struct stack *stack = stack_of_thread();
    if (stack->period != period) {
        stack->period = period;
        exit_to(stack, 0);
    }
    return stack;
}

void frames_end_period(void)
{
    period++;
    current_stack();
}

/* A coroutine is no task if another awaits it, or if the program calls its send(). A loop in C,
 * and an eager task, leave a plain function on top. */
static bool runs_tasks(const struct frame *caller)
{
    return !caller || caller->kind == KIND_CONTEXT_RUN || caller->kind == KIND_PLAIN;
}

void frames_enter(PyObject *code, struct function function, PyObject *resumed)
{
    struct stack *stack = current_stack();
    struct frame frame = {.key = code, .function = function.id, .kind = function.kind};
    if (function.kind == KIND_COROUTINE && runs_tasks(stack_top(stack))) {
        frame.kind = KIND_TASK;
        frame.other = task;
        ftrace_switch(task = resumed ? resumed : PyEval_GetFrame());
    }
    stack_push(stack, frame);
    if (resumed)
        ftrace_resume_call(function.id, resumed);
    else
        ftrace_enter(function.id);
}

void frames_leave(PyObject *code, PyObject *yielding)
{
    struct stack *stack = current_stack();
    size_t depth = stack_find(stack, code);
    if (!depth)
        return;
    exit_to(stack, yielding ? depth : depth - 1);
    if (yielding) {
        const struct frame *frame = &stack->frames[--stack->depth];
        ftrace_suspend_call(frame->function, yielding);
        leave_task(frame);
    }
}

static void leave_builtin(struct stack *stack)
{
    if (stack->depth && stack_top(stack)->kind >= KIND_BUILTIN)
        stack_exit_to(stack, stack->depth - 1);
}

void frames_enter_builtin(struct function function)
{
    struct stack *stack = current_stack();
    leave_builtin(stack); /* Python reports no return from `bound_method(*arguments)` */
    if (!function.is_known || (stack->depth && stack_top(stack)->kind == KIND_OWN))
        return;
    stack_push(stack, (struct frame){.function = function.id, .kind = function.kind});
    ftrace_enter(function.id);
}

void frames_leave_builtin(void)
{
    leave_builtin(current_stack());
}
