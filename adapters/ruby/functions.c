/* A function is known by the addresses of its class, name and file, until the next collection,
 * which may free or move them. Keeping them alive would change what the program can collect. */
#include "ruby/functions.h"

#include <errno.h>
#include <ruby/version.h>
#include <stdio.h>

#include "common/adapter.h"
#include "common/table.h"

static const uint64_t IS_KNOWN = 1ull << 32;

static struct table by_address, by_text;
static bool has_collected;

/* The collector calls this last thing before it sweeps, as it does for every object that has no
 * write barrier. */
static void notice_collection(void *flag)
{
    *(bool *)flag = true;
}

void functions_open(void)
{
    static const rb_data_type_t type = {.wrap_struct_name = "ftrace",
                                        .function = {.dmark = notice_collection}};
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &has_collected, &type));
}

void functions_forget(void)
{
    table_free(&by_address, NULL);
    table_free(&by_text, NULL);
}

static VALUE attached_object(VALUE singleton)
{
#if RUBY_API_VERSION_CODE >= 30200
    return rb_class_attached_object(singleton);
#else
    return rb_attr_get(singleton, rb_intern("__attached__"));
#endif
}

static bool is_module(VALUE value)
{
    return RB_TYPE_P(value, T_CLASS) || RB_TYPE_P(value, T_MODULE);
}

/* Writes "Class#method" or "Class.method". False if the class may yet get a name. */
static bool name_method(char *to, size_t size, VALUE class, VALUE symbol)
{
    bool is_singleton = RB_TYPE_P(class, T_CLASS) && RB_FL_TEST(class, RUBY_FL_SINGLETON);
    VALUE owner = is_singleton ? attached_object(class) : class;
    VALUE path = is_module(owner) ? rb_mod_name(owner) : Qnil, method = rb_sym2str(symbol);
    /* A class within one that has no name has an address in its own. */
    bool is_named = !NIL_P(path) && *RSTRING_PTR(path) != '#';
    const char *stand_in = is_module(owner) ? "(anonymous)" : "(object)";
    snprintf(to, size, "%.*s%c%.*s", is_named ? (int)RSTRING_LEN(path) : NAME_SIZE,
             is_named ? RSTRING_PTR(path) : stand_in, is_singleton ? '.' : '#',
             (int)RSTRING_LEN(method), RSTRING_PTR(method));
    return is_named || !is_module(owner);
}

static ftrace_function define(const char *name, VALUE path, int line)
{
    char file[4096] = ADAPTER_C_FILE;
    if (!NIL_P(path))
        snprintf(file, sizeof file, "%.*s", (int)RSTRING_LEN(path), RSTRING_PTR(path));
    uint64_t key = table_mix(table_mix(table_hash(name), table_hash(file)), (uint64_t)line);
    uint64_t *known = table_at(&by_text, key);
    if (!*known) {
        /* The main script's path is as it was typed. */
        char *absolute = NIL_P(path) || *file == '/' ? NULL : realpath(file, NULL);
        *known = IS_KNOWN | adapter_define(name, absolute ? absolute : file, line);
        free(absolute);
    }
    return (ftrace_function)*known;
}

ftrace_function functions_find(rb_trace_arg_t *call)
{
    rb_event_flag_t event = rb_tracearg_event_flag(call);
    VALUE class = rb_tracearg_defined_class(call), symbol = rb_tracearg_method_id(call);
    VALUE path = event == RUBY_EVENT_C_CALL ? Qnil : rb_tracearg_path(call);
    int line = NIL_P(path) ? 0 : FIX2INT(rb_tracearg_lineno(call));
    if (has_collected)
        table_free(&by_address, NULL);
    has_collected = false;
    uint64_t key =
        table_mix(table_mix(table_mix(class, symbol), path), (uint64_t)line << 32 | event);
    uint64_t *known = table_at(&by_address, key);
    if (*known)
        return (ftrace_function)*known;
    char name[NAME_SIZE] = "block";
    bool is_final = true;
    if (!NIL_P(symbol)) {
        size_t length = event == RUBY_EVENT_B_CALL ? (size_t)sprintf(name, "block in ") : 0;
        is_final = name_method(name + length, sizeof name - length, class, symbol);
    }
    int saved_errno = errno;
    ftrace_function function = define(name, path, line);
    errno = saved_errno;
    *known = is_final ? IS_KNOWN | function : 0;
    return function;
}
