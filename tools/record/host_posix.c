#include "record/host.h"

#include <signal.h>
#include <string.h>
#include <sys/utsname.h>

#include "arch_clock.h"

const char *host_name(void)
{
    static struct utsname names;
    uname(&names);
    return names.nodename;
}

const char *host_platform(void)
{
    return ARCH_NAME "-linux";
}

void host_describe_signal(struct bytes *text, int signal)
{
    const char *name = sigabbrev_np(signal);
    if (name)
        bytes_print(text, "SIG%s", name);
    else
        bytes_print(text, "signal %d", signal);
}

bool host_signal_may_be_full_stack(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS;
}
