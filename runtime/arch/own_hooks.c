/* What the runtime's own calls run, which have no sites: a guest's, and those of a rehearsal. */
#include "arch/hook_table.h"
#include "os.h"

void rehearse_hooks(hook *enter, hook *exit);
void rehearse_stubs(hook *enter, hook *exit);

hook hook_slow;
hook *guest_hook = hook_slow;

/* Only stubs write to a tape, so these are generated as a site's are. */
enum {
    GUEST,
    ENTER,
    EXIT,
    TAPE_STUBS,
    TAPE_STUB_SPAN = ARCH_STUB_LIMIT + 64 - ARCH_STUB_LIMIT % 64
};
static uintptr_t tape_stubs; /* the prologue, and then each */

static hook *tape_stub(int which)
{
    return (hook *)(tape_stubs + (size_t)(1 + which) * TAPE_STUB_SPAN);
}

static void make_tape_stubs(void)
{
    static const uint32_t words[TAPE_STUBS] = {[ENTER] = 1 << EVENT_FUNCTION_SHIFT | EVENT_ENTER,
                                               [EXIT] = 1 << EVENT_FUNCTION_SHIFT | EVENT_EXIT};
    struct code_range range;
    uintptr_t here = (uintptr_t)hook_slow;
    if (!os_allocate_code((size_t)(1 + TAPE_STUBS) * TAPE_STUB_SPAN, here, here, ARCH_STUB_REACH,
                          &range))
        return;
    uint8_t code[ARCH_STUB_LIMIT];
    struct code_writer writer;
    os_code_open(&writer, &range);
    os_code_write(&writer, range.start, code, arch_write_stub_prologue(code, range.start));
    for (size_t i = 0; i < TAPE_STUBS; i++) {
        uintptr_t address = range.start + (1 + i) * TAPE_STUB_SPAN;
        struct stub_request request = {.stub = STUB_SAMPLED, .count = 1, .words = {words[i]}};
        os_code_write(&writer, address, code,
                      arch_write_stub(code, address, range.start, &request));
    }
    if (os_code_close(&writer))
        __atomic_store_n(&tape_stubs, range.start, __ATOMIC_RELEASE);
}

void arch_set_guest_hooks(enum stub stub)
{
    static bool has_tried;
    if (ARCH_HAS_TAPE && stub == STUB_SAMPLED && !has_tried) {
        has_tried = true;
        make_tape_stubs();
    }
    guest_hook = stub == STUB_SAMPLED && tape_stubs ? tape_stub(GUEST) : hook_table[stub][false];
}

void arch_rehearse(enum stub stub)
{
    if (ARCH_HAS_TAPE && stub == STUB_SAMPLED && tape_stubs)
        rehearse_stubs(tape_stub(ENTER), tape_stub(EXIT));
    else
        rehearse_hooks(hook_table[stub][true], hook_table[stub][false]);
}
