#include "present/values.h"

#include <string.h>

#include "base/text.h"
#include "present/json.h"

static void write_json(const struct trace *trace, const struct value *value)
{
    static struct bytes text;
    text.count = 0;
    value_add_text(&text, trace, value);
    if (value_is_literal(trace, value))
        fputs((const char *)text.items, stdout);
    else if (!value->text && !value->bits && trace->keys.items[value->key].type == KEY_POINTER)
        fputs("null", stdout);
    else
        text_write_json(stdout, (const char *)text.items);
}

void values_json_one(const char *key, const struct trace *trace, const struct value *value)
{
    json_key(key);
    write_json(trace, value);
}

void values_json(const struct trace *trace, struct call_values values)
{
    if (values.wait)
        json_text("waited_for", values.wait);
    if (!trace->has_values)
        return;
    json_open("args", '{');
    for (size_t i = 0; i < values.count; i++) {
        json_text(NULL, trace->keys.items[values.items[i].key].name);
        fputs(": ", stdout);
        write_json(trace, &values.items[i]);
    }
    json_close();
    if (values.result)
        values_json_one("result", trace, values.result);
}

void values_cells(struct cell *cells, struct bytes *texts, const struct trace *trace,
                  struct call_values values)
{
    if (!values_columns(trace))
        return;
    texts->count = 0;
    values_add_list(texts, trace, values);
    size_t second = ++texts->count;
    if (values.result)
        value_add_text(texts, trace, values.result);
    cells[0] = cell_text((const char *)texts->items);
    cells[1] = cell_if(values.result, cell_text((const char *)texts->items + second));
}

char *values_fit(const char *label, const struct trace *trace, struct call_values values,
                 const char *after, size_t width)
{
    enum { LEAST = 8 };
    struct bytes plain = {0};
    if (values.count && strpbrk(label + strspn(label, " []0123456789"), "([ "))
        bytes_add(&plain, " ", 1);
    values_add_call(&plain, trace, values);
    char *shown = text_printable((const char *)plain.items);
    size_t room = width - MIN(strlen(after), width), wanted = MIN(text_width(shown), room / 2);
    char *name = output_fit(label, MAX(room - wanted, LEAST));
    text_shorten(shown, MAX(room - MIN(text_width(name), room), LEAST));
    char *line = memory_format("%s%s%s", name, shown, after);
    free(name);
    free(shown);
    free(plain.items);
    return line;
}
