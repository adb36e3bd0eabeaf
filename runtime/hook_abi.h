/* The contract between instrumented code and the runtime. Binaries outlive the plugin that built
 * them: add to this file, and never renumber or reorder what is here.
 *
 * A module (a program or shared library) holds function descriptors, sites, a table of its sites,
 * and one `struct ftrace_module` that leads to the rest. Every reference is self-relative, so none
 * of it needs a load-time relocation. docs/architecture.md shows the assembly. */
#ifndef FTRACE_HOOK_ABI_H
#define FTRACE_HOOK_ABI_H

#include <stdbool.h>
#include <stdint.h>

/* Version 1 has no code from FTRACE_SITE_UNWIND on. A module may mix objects of
 * both versions, and then has the number of either. */
#define FTRACE_ABI_VERSION 2

/* The target's address minus the address of the field itself. */
typedef int32_t ftrace_offset;

/* One source function. Descriptors fill the section "ftrace_functions" without gaps, and remain
 * when the function's body is discarded. Several may describe one function: the strings and the
 * line are its identity. */
struct __attribute__((aligned(16))) ftrace_descriptor {
    ftrace_offset name;       /* "parse", or in C++ "ns::parse(char const*)" */
    ftrace_offset short_name; /* without parameters and return type: "ns::parse" */
    ftrace_offset file;       /* absolute and normalised, unless a prefix map rewrote it */
    uint32_t line;
};

enum ftrace_site_kind {
    FTRACE_SITE_ENTER,   /* a call begins */
    FTRACE_SITE_EXIT,    /* it ends: by return, by exception, or as a coroutine suspends */
    FTRACE_SITE_LEAF,    /* an entry and its exit with nothing between them */
    FTRACE_SITE_REENTER, /* a coroutine resumes: a frame opens, and no call is counted */
    FTRACE_SITE_LAND,    /* an exception reached the newest open frame of this function */
    FTRACE_SITE_ARRIVE,  /* follows a call that may return twice. The first arrival in a frame
                          * marks it; a later one closes the frames opened since. */
    FTRACE_SITE_UNWIND,  /* control is back at this stack pointer: frames that began deeper are
                          * over. It may name any descriptor. */
    FTRACE_SITE_TAIL,    /* in place of an exit, before a tail call */
    FTRACE_SITE_KINDS
};

/* A site names its descriptor's address plus a code: its kind, or one of these. "Calls nothing" is
 * said of a function whose source makes no call. */
enum ftrace_site_code {
    FTRACE_CODE_WIDE_ENTER = FTRACE_SITE_KINDS,
    FTRACE_CODE_WIDE_ENTER_CALLS_NOTHING,
    FTRACE_CODE_WIDE_LEAF,
    FTRACE_CODE_ENTER_CALLS_NOTHING,
    FTRACE_SITE_CODES
};

static inline enum ftrace_site_kind ftrace_site_kind_of(unsigned code)
{
    if (code < FTRACE_SITE_KINDS)
        return (enum ftrace_site_kind)code;
    return code == FTRACE_CODE_WIDE_LEAF ? FTRACE_SITE_LEAF : FTRACE_SITE_ENTER;
}

static inline bool ftrace_site_is_wide(unsigned code)
{
    return code >= FTRACE_CODE_WIDE_ENTER && code <= FTRACE_CODE_WIDE_LEAF;
}

/* Sites come in two forms, which may be mixed in a module. Both keep every register but the flags.
 *
 * A patched site on x86-64 is `test $(descriptor + code - end_of_site), %eax`: five bytes that the
 * runtime turns into a call. The code around it must keep nothing in the red zone. Each has one
 * ftrace_offset to it in the section "ftrace_sites". A wide site has four prefixes that mean
 * nothing before those five bytes, which make room for an increment of a counter.
 *
 * A branch site needs no writable code and has no table entry:
 *     cmpb $0, state.on(%rip);  je 1f;  call *state.hook(%rip);  <the same `test`>;  1:
 * The hook reads the `test` through its return address. */
#define FTRACE_X86_SITE_OFF 0xa9
#define FTRACE_X86_SITE_ON 0xe8
#define FTRACE_X86_SITE_SIZE 5
#define FTRACE_X86_PREFIX 0x2e
#define FTRACE_X86_PREFIXES 4

/* On aarch64 a site may also change x16, x17 and x30. A patched site is one `nop`, which the
 * runtime turns into a `bl`. Its table entry is two ftrace_offsets: to the site, and to
 * descriptor + code. A branch site calls state.hook with descriptor + code in x16. */
#define FTRACE_AARCH64_SITE_OFF 0xd503201f

/* A module's only writable data, zero at load: the hidden symbol __ftrace_state. */
struct ftrace_module_state {
    uint8_t on; /* tested by branch sites, and before a loop that has a copy without sites */
    void (*hook)(void);
    void *runtime; /* the runtime's own */
};

/* On ELF this is the payload of a note, so that the runtime can also find a module whose
 * constructors have yet to run. */
#define FTRACE_NOTE_NAME "ftrace"
#define FTRACE_NOTE_TYPE 1
struct ftrace_module {
    uint32_t abi_version;
    ftrace_offset functions_begin, functions_end;
    /* A zero word somewhere in the site table. The runtime reads outwards from it for as long as
     * entries are zero or lead to sites: __start_ and __stop_ symbols would make GNU ld keep every
     * traced function under --gc-sections. */
    ftrace_offset site_anchor;
    ftrace_offset state;
};

/* A value site hands the runtime a parameter or a result. It follows the entry, or comes before the
 * exit, and does nothing while its state's `hook` is null. It passes one word or two, in which bits
 * past the value's size mean nothing, and changes no register but those named and a site's own:
 *     x86-64:   mov state.hook(%rip), %r11;  test %r11, %r11;  je 1f;  call *(%r11);  1:
 *               with the words in %rax and %rdx
 *     aarch64:  the same with x16 for %r11, and the words copied to x14 and x15 */
struct ftrace_value_state {
    void (*const *hook)(void);
    void *runtime; /* the runtime's own */
};

enum ftrace_value_role {
    FTRACE_ROLE_PARAMETER,
    FTRACE_ROLE_RESULT,
    FTRACE_ROLE_COROUTINE, /* the address of its frame, in each slice, and kept with no option */
};
#define FTRACE_COROUTINE_VALUE "__coroutine" /* the name of that value */

/* How a value's bytes read. A runtime passes over a form or a role that it does not know. */
enum ftrace_value_form {
    FTRACE_FORM_NONE,
    FTRACE_FORM_SIGNED,
    FTRACE_FORM_UNSIGNED,
    FTRACE_FORM_BOOL,
    FTRACE_FORM_FLOAT, /* IEEE 754, of 4, 8 or 16 bytes */
    FTRACE_FORM_X87,
    FTRACE_FORM_POINTER,
    /* Texts. */
    FTRACE_FORM_C_STRING,
    FTRACE_FORM_POINTER_LENGTH,
    FTRACE_FORM_LENGTH_POINTER,
    FTRACE_FORM_LIBCXX_STRING,
    FTRACE_FORM_SHARED_STRING, /* of libstdc++'s old ABI: the length is 24 bytes before the text */
    FTRACE_FORMS
};

/* These fill the section "ftrace_values" without gaps. Several may share one state. */
struct ftrace_value {
    ftrace_offset function; /* its descriptor */
    ftrace_offset state;    /* zero at load */
    ftrace_offset name;
    /* 0, or a 32-bit size and that many bytes: 64-bit values, each with a terminated name. */
    ftrace_offset enumerators;
    uint8_t role, form;
    uint8_t size;        /* of the bytes that the form reads */
    uint8_t is_indirect; /* the site passes their address */
};

/* The payload of a second note, in an ELF module that has value sites. */
#define FTRACE_VALUES_NOTE_TYPE 2
struct ftrace_values {
    ftrace_offset begin, end;
};

/* On Windows every site is a branch site, and there is no site table. The struct ftrace_module
 * begins this section, and the descriptors follow it. A module finds the runtime by name. */
#define FTRACE_COFF_SECTION ".ftrace"
#define FTRACE_COFF_RUNTIME "ftrace.dll"
struct ftrace_coff_state {
    struct ftrace_module_state common;
    uint8_t has_started; /* from the module's first constructor to its last destructor */
};

#ifdef __cplusplus
extern "C" {
#endif

/* A module's first constructor and last destructor call these through weak references. */
void __ftrace_register(const struct ftrace_module *module);
void __ftrace_unregister(const struct ftrace_module *module);

/* For tools that begin and end recordings in a running process. The first ends any recording, and
 * begins the one that FTRACE_SESSION or FTRACE_OUTPUT now names; false if there is none. */
bool __ftrace_attach(void);
void __ftrace_detach(void);

#ifdef __cplusplus
}
#endif

#endif
