#include "libcalls/choice.h"

#include "libcalls.h"
#include "lookup.h"
#include "os.h"

#define VARIABLE "FTRACE_LIBCALLS"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A pattern that ends in a star is a prefix. */
static bool is_among(const char *symbol, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        size_t length = strcspn(*patterns, "*");
        if (strncmp(symbol, *patterns, length) == 0 && ((*patterns)[length] || !symbol[length]))
            return true;
    }
    return false;
}

enum treatment choice_treatment(const char *symbol)
{
    static const char *const ignored[] = {
        "__libc_start_main", "__cxa_finalize", "__gmon_start__", "_ITM_*",     "ftrace_*",
        "__ftrace_*",        "mcount",         "_mcount",        "__fentry__", "__cyg_profile_*",
        "__sanitizer_*",     "__asan_*",       "__hwasan_*",     "__msan_*",   "__tsan_*",
        "__ubsan_*",         "_dl_mcount_*",   "_Unwind_Resume", NULL};
    /* These return twice or on another stack, or find out who called them. */
    static const char *const instant[] = {
        "setjmp",     "_setjmp",    "sigsetjmp",         "__sigsetjmp",
        "longjmp",    "_longjmp",   "siglongjmp",        "__longjmp_chk",
        "getcontext", "setcontext", "swapcontext",       "vfork",
        "__vfork",    "dlopen",     "dlmopen",           "dlsym",
        "dlvsym",     "backtrace",  "__cxa_begin_catch", "_Unwind_*",
        "unw_*",      "_UL*",       "_Ux86_64_*",        "_Uaarch64_*",
        "objc_*",     NULL};
    return is_among(symbol, ignored)   ? TREAT_IGNORED
           : is_among(symbol, instant) ? TREAT_INSTANT
                                       : TREAT_TIMED;
}

static bool recording_follows(const struct recording *recording,
                              const struct catalog_entry *function)
{
    return recording && recording->sink->follows && recording->sink->follows(recording, function);
}

bool choice_is_any(const struct recording *recording)
{
    return os_setting(VARIABLE) || recording_follows(recording, NULL);
}

bool libcalls_wants(const struct recording *recording, const struct catalog_entry *function)
{
    struct named named = lookup_describe(function);
    for (const char *at = os_setting(VARIABLE); at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        struct span pattern = span_trimmed((struct span){at, at + length});
        char text[SHORT_NAME_SIZE] = "";
        if (span_size(pattern) < sizeof text)
            memcpy(text, pattern.at, span_size(pattern));
        if (*text && name_selects(text, &named))
            return true;
        at += length;
    }
    return recording_follows(recording, function);
}

struct spelling {
    char *text;
    size_t length;
};

static void spell(struct spelling *spelling, const char *text, size_t length)
{
    for (; length && *text && spelling->length < SHORT_NAME_SIZE - 1; length--)
        spelling->text[spelling->length++] = *text++;
    spelling->text[spelling->length] = 0;
}

/* Takes a length and as many characters. */
static struct span take_identifier(const char **at)
{
    size_t length = 0;
    for (; **at >= '0' && **at <= '9' && length < SHORT_NAME_SIZE; ++*at)
        length = length * 10 + (size_t)(**at - '0');
    struct span name = {*at, *at + strnlen(*at, length)};
    *at = name.end;
    return name;
}

/* A template's arguments, an operator and all that follows them stay as they are in the symbol. */
static void spell_scopes(struct spelling *spelling, const char *at)
{
    bool is_nested = *at == 'N';
    at += is_nested ? 1 + strspn(at + 1, "KRO") : 0;
    if (*at == 'S') {
        spell(spelling, "std", SIZE_MAX);
        at += at[1] == 't' ? 2 : 0;
    }
    for (struct span last = span_of(""); *at && *at != 'E';) {
        spell(spelling, "::", spelling->length ? 2 : 0);
        if (*at >= '1' && *at <= '9') {
            last = take_identifier(&at);
        } else if ((*at == 'C' || *at == 'D') && at[1] >= '0' && at[1] <= '9') {
            spell(spelling, "~", *at == 'D');
            at += 2;
        } else {
            spell(spelling, at, SIZE_MAX);
            return;
        }
        spell(spelling, last.at, span_size(last));
        for (; *at == 'B'; take_identifier(&at)) /* an ABI tag */
            at++;
        if (!is_nested)
            return;
    }
}

const char *choice_short_name(const char *symbol, char room[SHORT_NAME_SIZE])
{
    static const char *const operators[][2] = {{"_Znw", "operator new"},
                                               {"_Zna", "operator new[]"},
                                               {"_Zdl", "operator delete"},
                                               {"_Zda", "operator delete[]"}};
    if (strncmp(symbol, "_Z", 2) != 0)
        return symbol;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (strncmp(symbol, operators[i][0], 4) == 0)
            return operators[i][1];
    *room = 0;
    spell_scopes(&(struct spelling){room, 0}, symbol + 2);
    return room;
}
