/* The two bytes of a branch site that the runtime changes, each by one store. A site that has not
 * been changed does the right thing in every plan, if more slowly. */
#ifndef FTRACE_BRANCH_LAYOUT_H
#define FTRACE_BRANCH_LAYOUT_H

#define BRANCH_SITE_SIZE 20
#define BRANCH_SKIP_AT 7
#define BRANCH_SKIP_IF_OFF 0x74 /* je */
#define BRANCH_SKIP_ALWAYS 0xeb /* jmp */
#define BRANCH_TEST_AT 15
#define BRANCH_TEST_COUNTS 0x3d /* cmp in place of test: the hook need only count the call */

/* In the padding of struct ftrace_coff_state: what to add to the low half of a descriptor's address
 * to make 16 times its id. */
#define STATE_ID_BIAS 28
#define STATE_HOOK 8

#define BRANCH_PAGE_SHIFT 12 /* as COUNTER_PAGE_SHIFT */
/* The thread block's first slots, which are all that the hook can reach. */
#define BLOCK_SLOTS 0x1480
#define BLOCK_SLOT_COUNT 64

#endif
