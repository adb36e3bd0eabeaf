// A prebuilt library that catches, and then calls back.
extern "C" void guard_run(void (*body)(int), void (*on_error)())
{
    try {
        body(3);
    } catch (int) {
        on_error();
    }
}
