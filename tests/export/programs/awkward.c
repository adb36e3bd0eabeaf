/* Guest functions whose names and files would break a careless format. */
#include <ftrace.h>

static const char *const names[] = {
    "say \"hi\" \\n \\",
    "a;b;c",
    "</script><img src=x onerror=alert(1)><!--",
    "two\nlines\r\nfn=forged",
    "bad \xff\xfe bytes",
    "&amp; {x|y} <b> %s 12",
    "(7) caf\xc3\xa9 \xe6\x97\xa5\xe6\x9c\xac",
};

static volatile unsigned sink;

int main(void)
{
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        ftrace_function function = ftrace_define(names[i], names[i], (int)i + 1);
        for (unsigned call = 0; call <= i; call++) {
            ftrace_enter(function);
            for (unsigned turn = 0; turn < 300000; turn++)
                sink += turn;
            ftrace_exit(function);
        }
    }
    return 0;
}
