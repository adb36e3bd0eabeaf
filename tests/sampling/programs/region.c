#include <ftrace.h>

#include "plain.h"

static void inner(void)
{
    plain_apple(100);
}

int main(void)
{
    plain_melon(50);
    FTRACE_PROFILE {
        plain_apple(100);
        inner();
    }
    plain_melon(50);
    return 0;
}
