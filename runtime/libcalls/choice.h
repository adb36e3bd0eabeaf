/* Which imported functions get a wrapper, and what they are called. */
#ifndef FTRACE_LIBCALLS_CHOICE_H
#define FTRACE_LIBCALLS_CHOICE_H

#include "recording.h"

enum treatment {
    TREAT_TIMED,
    /* It looks at its caller's address or stack, so the call ends before the function begins. */
    TREAT_INSTANT,
    TREAT_IGNORED, /* a part of the start-up code or of some tool, and no call of the program's */
};
enum treatment choice_treatment(const char *symbol);

/* Whether the recording, which may be NULL, or FTRACE_LIBCALLS asks for any function. */
bool choice_is_any(const struct recording *recording);

/* The symbol, or for C++ its scopes and name, as far as they can be read without a demangler. */
enum { SHORT_NAME_SIZE = 256 };
const char *choice_short_name(const char *symbol, char room[SHORT_NAME_SIZE]);

#endif
