/* Every switch of stack happens in uninstrumented code, which calls back between them. */
void fiber_yield(void);
void fiber_run(void (*task)(void), void (*between)(void));

static volatile int leaves, betweens, afters;

static void leaf(void)
{
    leaves++;
}
static void between(void)
{
    betweens++;
}
static void after(void)
{
    afters++;
}

static void step(void)
{
    fiber_yield();
    leaf();
}

static void task(void)
{
    for (int i = 0; i < 3; i++)
        step();
}

static void drive(void)
{
    fiber_run(task, between);
    after();
}

int main(void)
{
    for (int i = 0; i < 20; i++)
        drive();
    return leaves != 60 || betweens != 80;
}
