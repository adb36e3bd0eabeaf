#include "assembly.h"

#include <stdlib.h>
#include <string.h>

#include "targets/targets.h"
#include "text.h"

static const struct ftrace_target *const targets[] = {
    &ftrace_target_aarch64_elf,
    &ftrace_target_x86_64_coff,
    &ftrace_target_x86_64_elf,
};

const struct ftrace_target *ftrace_target_for(const char *triple)
{
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        const struct ftrace_target *target = targets[i];
        if (strncmp(triple, target->architecture, strlen(target->architecture)) == 0 &&
            strstr(triple, target->system))
            return target;
    }
    return NULL;
}

/* A site opens with a comment, the same on every target, from which later passes read it back:
 * the prefix, a digit for the kind, a letter for the form, a space and the descriptor. The letter
 * is a capital if the function calls nothing. */
#define SITE_PREFIX "/* ftrace "

static char *with_comment(const struct ftrace_site *site, char *code)
{
    char *text =
        ftrace_format(SITE_PREFIX "%d%c %s */\n%s", site->kind,
                      "pbPB"[site->branch + 2 * site->calls_nothing], site -> descriptor, code);
    free(code);
    return text;
}

char *ftrace_site_text(const struct ftrace_target *target, const struct ftrace_site *site)
{
    return with_comment(site, target->site(site));
}

char *ftrace_value_site_text(const struct ftrace_target *target, const struct ftrace_site *site,
                             const char *state, const char *const *operands, unsigned words)
{
    return with_comment(site, target->values->site(state, operands, words));
}

bool ftrace_site_parse(const char *text, struct ftrace_site *site)
{
    if (strncmp(text, SITE_PREFIX, strlen(SITE_PREFIX)) != 0)
        return false;
    text += strlen(SITE_PREFIX);
    if (text[0] < '0' || text[0] > '0' + FTRACE_SITE_VALUE || !text[1] || text[2] != ' ')
        return false;
    size_t length = strcspn(text + 3, " ");
    if (length >= sizeof site->descriptor)
        return false;
    *site = (struct ftrace_site){.kind = text[0] - '0',
                                 .branch = text[1] == 'b' || text[1] == 'B',
                                 .calls_nothing = text[1] == 'P' || text[1] == 'B'};
    memcpy(site->descriptor, text + 3, length);
    return true;
}

char *ftrace_descriptor_text(const struct ftrace_target *target,
                             const struct ftrace_source_function *function, bool shared)
{
    const char *symbol = function->symbol;
    char *name = ftrace_quoted(function->name);
    char *short_name = ftrace_quoted(function->short_name);
    char *file = ftrace_quoted(function->file);
    char *strings = ftrace_format(".L%1$s_name: .asciz %2$s\n"
                                  ".L%1$s_short: .asciz %3$s\n"
                                  ".L%1$s_file: .asciz %4$s\n",
                                  symbol, name, short_name, file);
    char *fields = ftrace_format(".long .L%1$s_name-., .L%1$s_short-., .L%1$s_file-., %2$u\n",
                                 symbol, function->line);
    char *text =
        target->descriptor(&(struct ftrace_descriptor_parts){symbol, strings, fields}, shared);
    free(name);
    free(short_name);
    free(file);
    free(strings);
    free(fields);
    return text;
}

char *ftrace_module_text(const struct ftrace_target *target)
{
    return target->module();
}
