// An exception passes through C frames, to an uninstrumented catcher and to an instrumented one.
static volatile int errors, recovered;

extern "C" {
void guard_run(void (*body)(int), void (*on_error)());
void relay(int depth);

void fail()
{
    throw 1;
}

void on_error()
{
    volatile char scratch[2048];
    scratch[0] = 1;
    errors = errors + scratch[0];
}

void recover()
{
    recovered = recovered + 1;
}

void attempt()
{
    guard_run(relay, on_error);
    recover();
}

void catch_here()
{
    try {
        relay(3);
    } catch (int) {
        recover();
    }
}
}

int main()
{
    for (int i = 0; i < 100; i++) {
        attempt();
        catch_here();
    }
    return errors != 100 || recovered != 200;
}
