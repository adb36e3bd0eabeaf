/* Two functions with the same instructions, which a linker would like to fold, and an unused one.
 */
__attribute__((noinline)) int first(int value)
{
    return value + 1;
}

__attribute__((noinline)) int second(int value)
{
    return value + 1;
}

int unused(int value)
{
    return value + 2;
}

int main(int argc, char **argv)
{
    (void)argv;
    return first(second(second(argc))) != 4;
}
