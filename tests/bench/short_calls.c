/* Two functions, each far shorter than a tick of the sampled clock, of which one does three times
 * the work of the other. */
static __attribute__((no_instrument_function, noinline)) void work(int rounds)
{
    static volatile unsigned long sink = 1;
    unsigned long value = sink;
    for (int i = 0; i < rounds; i++)
        value = value * value + 3;
    sink = value;
}

static void one_part(void)
{
    work(100);
}

static void three_parts(void)
{
    work(300);
}

int main(void)
{
    for (int i = 0; i < 1000000; i++) {
        one_part();
        three_parts();
    }
    return 0;
}
