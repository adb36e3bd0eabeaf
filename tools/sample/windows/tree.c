/* The trees of <search.h>. MinGW's lack twalk_r() and tdestroy(), and are not balanced, so keys
 * that come in order take quadratic time. These are treaps. */
#include <search.h>
#include <stdint.h>

#include "base/memory.h"

struct node {
    const void *key;
    struct node *sides[2];
    uint64_t priority; /* no less than any below it */
};

typedef int comparison(const void *left, const void *right);

static struct node **place_of(const void *key, struct node **place, comparison *compare)
{
    for (int order; *place && (order = compare(key, (*place)->key));)
        place = &(*place)->sides[order > 0];
    return place;
}

void *tfind(const void *key, void *const *root, comparison *compare)
{
    return *place_of(key, (struct node **)root, compare);
}

void *tsearch(const void *key, void **root, comparison *compare)
{
    struct node **place = (struct node **)root, *node = *place_of(key, place, compare);
    if (node)
        return node;
    node = memory_new(1, sizeof *node);
    uint64_t mixed = (uintptr_t)node * 0x9e3779b97f4a7c15u;
    *node = (struct node){key, .priority = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15u};
    while (*place && (*place)->priority > node->priority)
        place = &(*place)->sides[compare(key, (*place)->key) > 0];
    /* What was there is split around the key. */
    struct node **ends[] = {&node->sides[0], &node->sides[1]};
    for (struct node *rest = *place; rest;) {
        int side = compare(rest->key, key) > 0;
        *ends[side] = rest;
        ends[side] = &rest->sides[!side];
        rest = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
    return *place = node;
}

void *tdelete(const void *restrict key, void **restrict root, comparison *compare)
{
    struct node **place = place_of(key, (struct node **)root, compare), *node = *place;
    if (!node)
        return NULL;
    struct node **parts = node->sides;
    while (parts[0] && parts[1]) {
        int side = parts[1]->priority > parts[0]->priority;
        *place = parts[side];
        place = &parts[side]->sides[!side];
        parts[side] = *place;
    }
    *place = parts[0] ? parts[0] : parts[1];
    free(node);
    return root;
}

/* Visits each node once, in order. */
void twalk_r(const void *root, void (*visit)(const void *node, VISIT when, void *context),
             void *context)
{
    for (const struct node *node = root; node; node = node->sides[1]) {
        twalk_r(node->sides[0], visit, context);
        visit(node, postorder, context);
    }
}

void tdestroy(void *root, void (*free_key)(void *key))
{
    for (struct node *node = root, *next; node; node = next) {
        tdestroy(node->sides[0], free_key);
        free_key((void *)node->key);
        next = node->sides[1];
        free(node);
    }
}
