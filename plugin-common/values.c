#include "values.h"

#include <inttypes.h>
#include <libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "text.h"

#define ENUM_SYMBOL "__ftrace_enum_%016" PRIx64

struct ftrace_enumerator {
    const char *name;
    uint64_t number;
};

void ftrace_value_add_enumerator(struct ftrace_source_value *value, const char *name,
                                 uint64_t number)
{
    size_t count = value->enumerator_count++;
    if (!(count & (count - 1)))
        value->enumerators =
            xrealloc(value->enumerators, (2 * count + 1) * sizeof *value->enumerators);
    value->enumerators[count] = (struct ftrace_enumerator){name, number};
}

void ftrace_value_set_class(struct ftrace_source_value *value, const char *name)
{
    static const struct {
        const char *name;
        enum ftrace_value_form form;
        unsigned size;
        bool owns_text;
    } classes[] = {
        {"std::__cxx11::basic_string<char>", FTRACE_FORM_POINTER_LENGTH, 16, true},
        {"std::basic_string<char>", FTRACE_FORM_SHARED_STRING, 8, true},
        {"std::basic_string_view<char>", FTRACE_FORM_LENGTH_POINTER, 16, false},
        {"std::__1::basic_string<char>", FTRACE_FORM_LIBCXX_STRING, 24, true},
        {"std::__1::basic_string_view<char>", FTRACE_FORM_POINTER_LENGTH, 16, false},
    };
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        if (strcmp(name, classes[i].name) == 0) {
            value->form = classes[i].form;
            value->size = classes[i].size;
            value->is_indirect |= classes[i].owns_text;
        }
    }
}

/* Text that is written piece by piece. */
struct draft {
    FILE *file;
    char *text;
    size_t size;
};

static FILE *draft_open(struct draft *draft)
{
    if (!(draft->file = open_memstream(&draft->text, &draft->size)))
        xmalloc_failed(0);
    return draft->file;
}

static char *draft_close(struct draft *draft)
{
    if (fclose(draft->file) != 0)
        xmalloc_failed(draft->size);
    return draft->text;
}

static void write_string(FILE *out, const char *text)
{
    char *quoted = ftrace_quoted(text);
    fprintf(out, ".asciz %s\n", quoted);
    free(quoted);
}

/* The linker keeps one copy of each enum. Returns the hash that names it. */
static uint64_t write_enumerators(FILE *out, const struct ftrace_source_value *value)
{
    struct draft list;
    draft_open(&list);
    size_t size = 0;
    for (size_t i = 0; i < value->enumerator_count; i++) {
        fprintf(list.file, ".8byte %#" PRIx64 "\n", value->enumerators[i].number);
        write_string(list.file, value->enumerators[i].name);
        size += sizeof(uint64_t) + strlen(value->enumerators[i].name) + 1;
    }
    char *text = draft_close(&list);
    uint64_t hash = XXH3_64bits(text, list.size);
    char *symbol = ftrace_format(ENUM_SYMBOL, hash);
    char *table = ftrace_format(".ifndef %1$s\n"
                                ".pushsection .rodata.%1$s,\"aG\",@progbits,%1$s,comdat\n"
                                ".balign 4\n"
                                ".weak %1$s\n"
                                ".hidden %1$s\n"
                                "%1$s: .long %2$zu\n"
                                "%3$s"
                                ".popsection\n"
                                ".endif\n",
                                symbol, size, text);
    fputs(table, out);
    free(table);
    free(symbol);
    free(text);
    return hash;
}

/* GCC calls the elements of a pack "name#0" and so on, and Clang gives them all one name. */
static size_t stem_length(const char *name)
{
    return strcspn(name, "#");
}

static char *name_of(const struct ftrace_source_value *values, size_t count, size_t index)
{
    const char *name = values[index].name;
    size_t length = stem_length(name), position = 0, namesakes = 0, earlier = 0;
    if (values[index].role != FTRACE_ROLE_PARAMETER)
        return xstrdup(name);
    for (size_t i = 0; i < count; i++) {
        if (values[i].role != FTRACE_ROLE_PARAMETER)
            continue;
        bool is_same =
            stem_length(values[i].name) == length && strncmp(values[i].name, name, length) == 0;
        namesakes += is_same;
        earlier += is_same && i < index;
        position += i <= index && strcmp(values[i].name, "this") != 0;
    }
    if (!length)
        return ftrace_format("arg%zu", position);
    return namesakes > 1 ? ftrace_format("%.*s%zu", (int)length, name, earlier + 1)
                         : xstrndup(name, length);
}

static void write_entry(FILE *out, const char *descriptor, const char *name,
                        const struct ftrace_source_value *value)
{
    char enumerators[FTRACE_SYMBOL_SIZE] = "0";
    if (value->enumerator_count)
        snprintf(enumerators, sizeof enumerators, ENUM_SYMBOL "-.", write_enumerators(out, value));
    fputs(".pushsection .rodata.str1.1,\"aMS\",@progbits,1\n7303: ", out);
    write_string(out, name);
    fprintf(out, ".popsection\n.long %s-., %s-., 7303b-., %s\n.byte %d, %d, %u, %d\n", descriptor,
            value->state, enumerators, value->role, value->form, value->size, value->is_indirect);
}

/* The note is retained, since nothing refers to it. */
static void write_note(FILE *out)
{
    fprintf(out,
            ".ifndef .Lftrace_values\n"
            ".hidden __start_ftrace_values\n"
            ".hidden __stop_ftrace_values\n"
            ".pushsection .note.ftrace.values,\"aGR\",@note,__ftrace_values,comdat\n"
            ".balign 4\n"
            ".long %zu, %zu, %d\n"
            ".asciz \"" FTRACE_NOTE_NAME "\"\n"
            ".balign 4\n"
            ".Lftrace_values: .long __start_ftrace_values-., __stop_ftrace_values-.\n"
            ".popsection\n"
            ".endif\n",
            sizeof FTRACE_NOTE_NAME, sizeof(struct ftrace_values), FTRACE_VALUES_NOTE_TYPE);
}

/* Units may see one function with other types, so all that the table says goes into its symbol. */
static uint64_t hash_of(const char *descriptor, const struct ftrace_source_value *values,
                        size_t count)
{
    uint64_t hash = XXH3_64bits(descriptor, strlen(descriptor));
    for (const struct ftrace_source_value *value = values; value < values + count; value++) {
        unsigned numbers[] = {value->role, value->form, value->size, value->is_indirect};
        hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
        hash = XXH3_64bits_withSeed(value->name, stem_length(value->name), hash);
        for (size_t i = 0; i < value->enumerator_count; i++) {
            const struct ftrace_enumerator *each = &value->enumerators[i];
            hash = XXH3_64bits_withSeed(each->name, strlen(each->name), hash + each->number);
        }
    }
    return hash;
}

char *ftrace_values_text(const char *descriptor, struct ftrace_source_value *values, size_t count)
{
    char symbol[sizeof "__ftrace_values_" + 16];
    snprintf(symbol, sizeof symbol, "__ftrace_values_%016" PRIx64,
             hash_of(descriptor, values, count));
    struct draft draft;
    FILE *out = draft_open(&draft);
    write_note(out);
    fprintf(out, ".ifndef %s\n.pushsection ftrace_values,\"aR\",@progbits\n.balign 4\n", symbol);
    unsigned size = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i].form != FTRACE_FORM_NONE) {
            snprintf(values[i].state, sizeof values[i].state, "%s+%u", symbol, size);
            size += sizeof(struct ftrace_value_state);
            char *name = name_of(values, count, i);
            write_entry(out, descriptor, name, &values[i]);
            free(name);
        }
        free(values[i].enumerators);
        values[i].enumerators = NULL;
        values[i].enumerator_count = 0;
    }
    fprintf(out,
            ".popsection\n"
            ".pushsection .bss.__ftrace_values,\"aw\",@nobits\n"
            ".balign 8\n"
            ".weak %s\n"
            ".hidden %s\n"
            "%s: .zero %u\n"
            ".popsection\n"
            ".endif\n",
            symbol, symbol, symbol, size);
    char *text = draft_close(&draft);
    if (!size)
        *text = '\0';
    return text;
}
