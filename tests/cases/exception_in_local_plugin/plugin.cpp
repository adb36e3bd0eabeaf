// Brings the C++ runtime into a C program, in a scope of its own.
extern "C" void fail()
{
    throw 7;
}

extern "C" int recover(int code)
{
    return code;
}

extern "C" int attempt()
{
    try {
        fail();
    } catch (int code) {
        return recover(code);
    }
    return 0;
}
