/* The signatures of common functions of the C library. */
#ifndef FTRACE_LIBCALLS_KNOWN_H
#define FTRACE_LIBCALLS_KNOWN_H

/* NULL, or the result's type and then each parameter, as "l i:fd p:buf z:count". A type is i for
 * int, u for unsigned, l for long, z for size_t, p for a pointer, s for a string, or - for nothing
 * to keep. There are at most six parameters, all passed in integer registers. */
const char *known_signature(const char *symbol);

#endif
