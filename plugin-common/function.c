#include "function.h"

#include <demangle.h>
#include <inttypes.h>
#include <libiberty.h>
#include <safe-ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "naming/syntax.h"
#include "paths.h"
#include "text.h"

/* The demangler's stack grows with its input, and its output can grow exponentially. Past either
 * bound a name stays mangled. */
enum { MANGLED_LIMIT = 32 << 10, DEMANGLED_LIMIT = 4 << 20 };
enum { HASH_DIGITS = 32 };

static void write_hash(char out[HASH_DIGITS + 1], const char *text)
{
    XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
    snprintf(out, HASH_DIGITS + 1, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

struct demangling {
    char *text;
    size_t size;
    jmp_buf too_long;
};

static void append_piece(const char *piece, size_t size, void *context)
{
    struct demangling *out = context;
    if (out->size + size > DEMANGLED_LIMIT)
        longjmp(out->too_long, 1);
    out->text = xrealloc(out->text, out->size + size + 1);
    memcpy(out->text + out->size, piece, size);
    out->size += size;
    out->text[out->size] = '\0';
}

/* This form of the demangler allocates nothing, so it can be left by longjmp. */
static bool demangle_into(struct demangling *out, const char *mangled, int style)
{
    if (setjmp(out->too_long))
        return false;
    return cplus_demangle_v3_callback(mangled, style | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                      append_piece, out);
}

/* Nobody writes "[abi:cxx11]" in a name, and compilers differ on where it goes. */
static void remove_abi_tags(char *name)
{
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

/* Nor the "@shapes.core:part" that follows a name from a C++20 module. */
static void remove_modules(char *name)
{
    char *out = name;
    for (const char *in = name; *in;) {
        if (*in != '@') {
            *out++ = *in++;
            continue;
        }
        do
            in++;
        while (ISIDNUM(*in) || *in & 0x80 || ((*in == '.' || *in == ':') && ISIDST(in[1])));
    }
    *out = '\0';
}

static char *source_name(const char *name, int style)
{
    if (strncmp(name, "_Z", 2) != 0)
        return xstrdup(name);
    struct demangling out = {0};
    if (strlen(name) > MANGLED_LIMIT || !demangle_into(&out, name, style)) {
        free(out.text);
        return xstrdup(name);
    }
    char *version = strstr(out.text, " [clone ."); /* from a suffix such as ".avx2" */
    if (version)
        *version = '\0';
    remove_abi_tags(out.text);
    remove_modules(out.text);
    return out.text;
}

static char *shortened(char *name)
{
    if (strlen(name) <= FTRACE_NAME_LIMIT)
        return name;
    char hash[HASH_DIGITS + 1];
    write_hash(hash, name);
    size_t kept = FTRACE_NAME_LIMIT - HASH_DIGITS - strlen("...");
    while (kept > 0 && (name[kept] & 0xc0) == 0x80) /* inside a UTF-8 character */
        kept--;
    sprintf(name + kept, "...%s", hash);
    return name;
}

void ftrace_function_init(struct ftrace_source_function *function, const char *name,
                          const char *file, unsigned line)
{
    function->name = shortened(source_name(name, DMGL_PARAMS));
    function->short_name = shortened(source_name(name, 0));
    function->path = ftrace_path_absolute(file);
    function->file = ftrace_path_mapped(function->path);
    function->line = line;

    char *identity =
        ftrace_format("%u %zu %s%s", line, strlen(function->name), function->name, function->file);
    write_hash(stpcpy(function->symbol, "__ftrace_"), identity);
    free(identity);
}

void ftrace_function_hold(struct ftrace_source_function *function, const char *variable)
{
    if (!variable || !*variable)
        return;
    struct span rest = span_of(function->short_name);
    struct name_part part, call = {.base = span_of("")}, lambda = call, scope = call;
    for (; syntax_part(&rest, &part); call = part) {
        scope = lambda;
        lambda = call;
    }
    if (span_size(rest) || !syntax_is_lambda(&lambda))
        return;
    /* Outside a function, the variable may already be the lambda's scope. */
    bool is_scope = span_equals(scope.base, span_of(variable)) && !span_size(scope.parameters);
    const char *end = is_scope ? scope.base.at : lambda.base.at;
    char *name =
        ftrace_format("%.*s%s%.*s", (int)(end - function->short_name), function->short_name,
                      variable, (int)span_size(call.arguments), call.arguments.at);
    free(function->short_name);
    function->short_name = shortened(name);
}

void ftrace_function_free(struct ftrace_source_function *function)
{
    free(function->name);
    free(function->short_name);
    free(function->path);
    free(function->file);
}
