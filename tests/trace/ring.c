/* The ring, fed at random by busy, quiet and short-lived threads. */
#include "trace/ring.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SIZE = 1 << 16, STEPS = 20000, QUIET = 1, BUSY = 2, OWNERS = 4096 };

struct model {
    struct ring ring;
    uint32_t added[OWNERS]; /* by owner */
};

/* A block's type is its owner, and its sequence counts that owner's blocks. */
static void add(struct model *model, uint32_t owner, uint32_t size)
{
    struct block *block = memory_new(1, sizeof *block);
    block->header =
        (struct block_header){.type = owner, .sequence = model->added[owner]++, .body_size = size};
    block->calls = size;
    ring_add(&model->ring, block, owner);
}

/* Returns how many blocks the quiet owner has. */
static size_t check(const struct model *model)
{
    uint32_t next[OWNERS] = {0};
    uint64_t bytes = 0, calls = 0;
    size_t quiet = 0;
    for (const struct block *block = model->ring.first; block; block = block->next) {
        uint32_t owner = block->header.type;
        assert_true(!next[owner] || next[owner] == block->header.sequence);
        next[owner] = block->header.sequence + 1;
        bytes += block_bytes(block);
        calls += block->calls;
        quiet += owner == QUIET;
    }
    for (size_t owner = 0; owner < OWNERS; owner++)
        assert_true(!next[owner] || next[owner] == model->added[owner]);
    assert_int_equal(bytes, model->ring.bytes);
    assert_int_equal(calls, model->ring.calls);
    assert_true(model->ring.is_held || bytes <= SIZE);
    return quiet;
}

static void keeps_its_size_and_the_newest_blocks_of_each_owner(void **unused)
{
    (void)unused;
    struct model model = {.ring.size = SIZE};
    uint32_t brief = BUSY + 1;
    uint64_t random = 1;
    for (int i = 0; i < 3; i++)
        add(&model, QUIET, 100);
    for (int step = 0; step < STEPS; step++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        uint32_t choice = (random >> 33) % 100, size = (random >> 44) % 2000;
        if (choice < 30)
            add(&model, BUSY, size);
        else if (choice < 40)
            add(&model, RING_NO_OWNER, size);
        else if (choice < 80)
            add(&model, brief, size / 8);
        else if (choice < 95)
            ring_end_owner(&model.ring, brief++);
        else
            ring_hold(&model.ring, choice == 99);
        if (step % 16 == 0)
            assert_int_equal(check(&model), 3);
    }
    assert_true(model.ring.has_dropped);
    assert_in_range(model.ring.owners.count, 1, SIZE / sizeof(struct block_header));
    ring_free(&model.ring);
}

static void keeps_its_size_with_more_owners_than_it_has_room_for(void **unused)
{
    (void)unused;
    struct model model = {.ring.size = SIZE};
    for (uint32_t step = 0; step < 3 * OWNERS; step++)
        add(&model, step % OWNERS, step % 300);
    check(&model);
    assert_in_range(model.ring.bytes, SIZE - 400, SIZE);
    ring_free(&model.ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_its_size_and_the_newest_blocks_of_each_owner),
        cmocka_unit_test(keeps_its_size_with_more_owners_than_it_has_room_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
