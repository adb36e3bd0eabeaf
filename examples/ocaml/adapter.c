/* Guest frames for OCaml 4's bytecode interpreter. Only one thread runs OCaml code at a time, so
 * the tables need no lock. */
#define CAML_INTERNALS
#include "adapter.h"

#include <caml/misc.h>
#include <ftrace.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "instructions.h"
#include "names.h"

/* An open function, or else a handler. */
struct entry {
    bool is_handler;
    ftrace_function function;
    ftrace_mark mark;
};

static _Thread_local struct {
    struct entry *entries;
    size_t depth, capacity;
} stack;

static pthread_key_t stack_owner; /* frees a thread's entries */

static void grow(void)
{
    static bool has_started;
    if (!has_started) {
        has_started = true;
        pthread_key_create(&stack_owner, free);
        names_load();
    }
    stack.capacity = 2 * stack.capacity + 256;
    struct entry *entries = realloc(stack.entries, stack.capacity * sizeof *entries);
    if (!entries)
        caml_fatal_error("ftrace: out of memory");
    stack.entries = entries;
    pthread_setspecific(stack_owner, entries);
}

static void push(struct entry entry)
{
    if (stack.depth == stack.capacity)
        grow();
    stack.entries[stack.depth++] = entry;
}

void adapter_enter(int32_t *code)
{
    if (is_instruction(code, GRAB) || is_instruction(code, RESTART))
        return;
    ftrace_function function = names_find(code);
    push((struct entry){.function = function});
    ftrace_enter(function);
}

void adapter_leave(void)
{
    ftrace_exit(stack.entries[--stack.depth].function);
}

void adapter_push_handler(void)
{
    push((struct entry){.is_handler = true, .mark = ftrace_save()});
}

void adapter_pop_handler(void)
{
    stack.depth--;
}

void adapter_raise(void)
{
    do
        stack.depth--;
    while (!stack.entries[stack.depth].is_handler);
    ftrace_restore(stack.entries[stack.depth].mark);
}

void adapter_forget_loaded_code(void)
{
    names_forget_loaded_code();
}
