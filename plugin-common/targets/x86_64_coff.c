/* x86-64 Windows. COFF assemblers have no stack of sections, so a site cannot add itself to a table
 * and find its way back: every site takes the branch form. Top-level text ends in .text.
 *
 * A global's name begins with a dot, which keeps it out of a DLL's automatic exports. */
#include <libiberty.h>
#include <stddef.h>
#include <stdlib.h>

#include "targets.h"
#include "text.h"
#include "x86_64.h"

/* The linker sorts the parts of a section by what follows the $, and keeps one copy of each.
 * Such a part has one global, at its start: GNU as miscomputes the address of any other. */
#define ONCE(section, flags) ".section " section ",\"" flags "\"\n.linkonce discard\n"
#define GLOBAL(name) ".globl " name "\n" name ":\n"
#define RIP(opcode, target) ".byte " opcode "\n.long " target "-4-.\n"
#define CALL_IMPORT(name) RIP("0xff,0x15", "__imp_" name)
#define LEA_RCX(target) RIP("0x48,0x8d,0x0d", target)
#define LEA_RDX(target) RIP("0x48,0x8d,0x15", target)
#define JUMP_IF_ZERO(label) ".byte 0x74, " label "-1-.\n"
#define JUMP_UNLESS_ZERO(label) ".byte 0x75, " label "-1-.\n"
#define TEST_RAX ".byte 0x48,0x85,0xc0\n"

/* An object holds 32,767 sections at most. Past this many in a unit, descriptors are local. */
enum { DESCRIPTOR_SECTION_LIMIT = 8000 };

static char *site_text(const struct ftrace_site *site)
{
    char *descriptor = concat(".", site->descriptor, NULL);
    char *text = ftrace_x86_64_branch_site(descriptor, site->kind);
    free(descriptor);
    return text;
}

/* Even one that is not `shared` may be in two units, when a file is compiled twice. */
static char *descriptor_text(const struct ftrace_descriptor_parts *parts, bool shared)
{
    (void)shared;
    static _Atomic unsigned sections;
    char *section = sections++ < DESCRIPTOR_SECTION_LIMIT
                        ? ftrace_format(ONCE(FTRACE_COFF_SECTION "$b%1$s", "dr") ".globl .%1$s\n",
                                        parts->symbol)
                        : xstrdup(".section " FTRACE_COFF_SECTION "$b,\"dr\"\n");
    char *text = ftrace_format(".ifndef .%1$s\n"
                               ".section .rdata,\"dr\"\n"
                               "%3$s"
                               "%2$s"
                               ".balign 16\n"
                               ".%1$s: %4$s"
                               ".text\n"
                               ".endif\n",
                               parts->symbol, section, parts->strings, parts->fields);
    free(section);
    return text;
}

/* clang-format off */

/* Every unit lists the constructor and the destructor, and the module's first call of each acts.
 * The runtime is loaded only when it is asked for, so a shipped program searches for no DLL. */
static const char notifiers[] =
    ONCE(".text$__ftrace_module", "xr")
    GLOBAL(".__ftrace_notify")                 /* %dl: whether the module is starting */
    ".seh_proc .__ftrace_notify\n"
    ".byte 0x48,0x83,0xec,56\n"                /* sub $56, %rsp */
    ".seh_stackalloc 56\n"
    ".seh_endprologue\n"
    ".byte 0x88,0x54,0x24,52\n"                /* mov %dl, 52(%rsp) */
    RIP("0x86,0x15", ".Lftrace_has_started")   /* xchg %dl, has_started(%rip) */
    ".byte 0x3a,0x54,0x24,52, 0x0f,0x84\n"     /* cmp 52(%rsp), %dl; je */
    ".long .Lftrace_return-4-.\n"
    CALL_IMPORT("GetLastError")
    ".byte 0x89,0x44,0x24,48\n"                /* mov %eax, 48(%rsp) */
    LEA_RCX(".Lftrace_dll")
    CALL_IMPORT("GetModuleHandleA")
    TEST_RAX JUMP_UNLESS_ZERO(".Lftrace_found")
    ".byte 0x80,0x7c,0x24,52,0\n"              /* cmpb $0, 52(%rsp) */
    JUMP_IF_ZERO(".Lftrace_skip")
    LEA_RCX(".Lftrace_variable")
    ".byte 0x31,0xd2, 0x45,0x31,0xc0\n"        /* xor %edx, %edx; xor %r8d, %r8d */
    CALL_IMPORT("GetEnvironmentVariableA")
    ".byte 0xd1,0xe8\n"                        /* shr %eax: an empty value has size 1 */
    ".Lftrace_skip:\n"
    JUMP_IF_ZERO(".Lftrace_done")
    LEA_RCX(".Lftrace_dll")
    CALL_IMPORT("LoadLibraryA")
    TEST_RAX JUMP_UNLESS_ZERO(".Lftrace_found")
    ".byte 0x48,0x89,0x44,0x24,32\n"           /* mov %rax, 32(%rsp) */
    ".byte 0xb9\n.long -12\n"                  /* mov $STD_ERROR_HANDLE, %ecx */
    CALL_IMPORT("GetStdHandle")
    ".byte 0x48,0x89,0xc1\n"                   /* mov %rax, %rcx */
    LEA_RDX(".Lftrace_complaint")
    ".byte 0x41,0xb8\n"                        /* mov $length, %r8d */
    ".long .Lftrace_complaint_end-.Lftrace_complaint\n"
    ".byte 0x4c,0x8d,0x4c,0x24,40\n"           /* lea 40(%rsp), %r9 */
    CALL_IMPORT("WriteFile")
    ".byte 0xeb, .Lftrace_done-1-.\n"          /* jmp */
    ".Lftrace_found:\n"
    ".byte 0x48,0x89,0xc1\n"                   /* mov %rax, %rcx */
    LEA_RDX(".Lftrace_register")
    ".byte 0x80,0x7c,0x24,52,0\n"              /* cmpb $0, 52(%rsp) */
    JUMP_UNLESS_ZERO(".Lftrace_named")
    LEA_RDX(".Lftrace_unregister")
    ".Lftrace_named:\n"
    CALL_IMPORT("GetProcAddress")
    TEST_RAX JUMP_IF_ZERO(".Lftrace_done")
    LEA_RCX(".__ftrace_module")
    ".byte 0xff,0xd0\n"                        /* call *%rax */
    ".Lftrace_done:\n"
    ".byte 0x8b,0x4c,0x24,48\n"                /* mov 48(%rsp), %ecx */
    CALL_IMPORT("SetLastError")
    ".byte 0x90\n"                             /* nop: an unwinder must not see an epilogue */
    ".Lftrace_return:\n"
    ".byte 0x48,0x83,0xc4,56, 0xc3\n"          /* add $56, %rsp; ret */
    ".seh_endproc\n"
    ".Lftrace_dll: .asciz \"" FTRACE_COFF_RUNTIME "\"\n"
    ".Lftrace_variable: .asciz \"FTRACE_OUTPUT\"\n"
    ".Lftrace_register: .asciz \"__ftrace_register\"\n"
    ".Lftrace_unregister: .asciz \"__ftrace_unregister\"\n"
    ".Lftrace_complaint: .ascii \"ftrace: FTRACE_OUTPUT is set, but " FTRACE_COFF_RUNTIME
    " cannot be loaded. Put it beside the program, or on PATH.\\n\"\n"
    ".Lftrace_complaint_end:\n"
    ".section .text$__ftrace_unit,\"xr\"\n"
    ".Lftrace_construct: .byte 0xb2,1\n"       /* mov $1, %dl */
    RIP("0xe9", ".__ftrace_notify")            /* jmp */
    ".Lftrace_destruct: .byte 0xb2,0\n"
    RIP("0xe9", ".__ftrace_notify")
    /* Priority 0: before every constructor of the module, and after every destructor. */
    ".section .ctors.65535,\"dw\"\n.balign 8\n.quad .Lftrace_construct\n"
    ".section .dtors.65535,\"dw\"\n.balign 8\n.quad .Lftrace_destruct\n";

static char *module_text(void)
{
    return ftrace_format(
        ".ifndef .__ftrace_module\n"
        ONCE(".data$" FTRACE_STATE_SYMBOL, "dw")
        ".balign 8\n"
        GLOBAL(FTRACE_STATE_SYMBOL)
        ".zero %zu\n"
        ".Lftrace_has_started: .zero %zu\n"
        ".section .drectve\n"
        ".ascii \" -exclude-symbols:" FTRACE_STATE_SYMBOL "\"\n"

        ONCE(FTRACE_COFF_SECTION "$c", "dr")
        ".balign 16\n"
        GLOBAL(".__ftrace_functions_end")
        ".zero 16\n"

        ONCE(FTRACE_COFF_SECTION "$a", "dr")
        ".balign 16\n"
        GLOBAL(".__ftrace_module")
        ".long %d, .Lftrace_functions-., .__ftrace_functions_end-., 0, " FTRACE_STATE_SYMBOL "-.\n"
        ".balign 16\n"
        ".Lftrace_functions:\n"
        "%s"
        ".text\n"
        ".endif\n",
        offsetof(struct ftrace_coff_state, has_started),
        sizeof(struct ftrace_coff_state) - offsetof(struct ftrace_coff_state, has_started),
        FTRACE_ABI_VERSION, notifiers);
}

/* clang-format on */

const struct ftrace_target ftrace_target_x86_64_coff = {
    .architecture = "x86_64",
    .system = "-w64-", /* GCC's x86_64-w64-mingw32, and Clang's x86_64-w64-windows-gnu */
    .gcc_clobbers = (const char *const[]){"cc", NULL},
    .llvm_clobbers = "~{flags}",
    .chain_mark = FTRACE_X86_CHAIN_MARK,
    .word_directive = ".long",
    .site = site_text,
    .descriptor = descriptor_text,
    .module = module_text,
};
