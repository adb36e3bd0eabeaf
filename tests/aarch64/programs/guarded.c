/* A library whose code the loader guards, since all of it has landing pads. */
static __attribute__((noinline)) int twice(int value)
{
    return 2 * value;
}

int guarded(int value)
{
    return twice(value);
}

__asm__(".pushsection .text\n"
        ".globl lacks_a_pad\n"
        ".type lacks_a_pad, @function\n"
        "lacks_a_pad: ret\n"
        ".popsection");
