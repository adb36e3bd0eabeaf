// A prebuilt library, whose destructor calls back as an exception passes.
extern "C" void library_cleanup(void (*body)(), void (*cleanup)())
{
    struct Guard {
        void (*cleanup)();
        ~Guard() { cleanup(); }
    } guard{cleanup};
    body();
}
