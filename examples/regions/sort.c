/* Profiles the sort, and pays nothing for the work around it. */
#include <ftrace.h>
#include <stdio.h>

enum { COUNT = 100 };

static int is_before(int a, int b)
{
    return a < b;
}

static void sort(int *items)
{
    for (int i = 1; i < COUNT; i++) {
        int item = items[i], at = i;
        for (; at > 0 && is_before(item, items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void fill(int *items)
{
    for (int i = 0; i < COUNT; i++)
        items[i] = COUNT - i;
}

int main(void)
{
    int items[COUNT];
    fill(items);
    FTRACE_PROFILE {
        sort(items);
    }
    printf("%d\n", items[0]);
    return 0;
}
