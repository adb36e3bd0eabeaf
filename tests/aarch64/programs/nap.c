#include <unistd.h>

static void nap(void)
{
    usleep(200000);
}

int main(void)
{
    nap();
    return 0;
}
