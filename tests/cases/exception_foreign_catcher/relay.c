/* C frames, which have no cleanups to run as an exception passes. */
void fail(void);
volatile int returned;

void relay(int depth)
{
    if (depth == 1)
        fail();
    else
        relay(depth - 1);
    returned++;
}
