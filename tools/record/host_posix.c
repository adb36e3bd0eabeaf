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

const struct host_advice host_advice = {
    .not_built =
        "it was not built with the plugin.\n"
        "Add $(ftrace flags) to its compile flags and rebuild. A static program also links "
        "with\n$(ftrace flags --libs --static); a setuid one cannot be recorded.",
    .paused = "recording stayed paused, or its regions made no calls.\n"
              "Mark a region with FTRACE_PROFILE, or send SIGUSR2 to the recorder.",
    .no_guest = "\nNor did an interpreter run that --guest has an adapter for: CPython "
                "3.11 to 3.15, or the\nRuby and Lua that ftrace was built for.",
    .try_profile = "\nFor a Python, Ruby or Lua script, add --guest auto. `ftrace profile` "
                   "does that, and also\nsamples programs that were not rebuilt.",
};
