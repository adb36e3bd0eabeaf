#include "record/emulator.h"

#include <string.h>

#include "arch_clock.h"
#include "base/memory.h"

const char *emulator_target(const struct record_options *options)
{
    if (strcmp(ARCH_NAME, "aarch64") == 0)
        return NULL;
    /* Any word will do, since `env` or `timeout` may come first. */
    for (char *const *word = options->command; *word; word++)
        if (strcmp(basename(*word), "qemu-aarch64") == 0 ||
            strcmp(basename(*word), "qemu-aarch64-static") == 0)
            return "aarch64-linux-gnu";
    return NULL;
}

char *emulator_runtime(const struct record_options *options, const char *target)
{
    const char *name = basename(options->runtime);
    return memory_format("%.*s%s/%s", (int)(name - options->runtime), options->runtime, target,
                         name);
}

void emulator_preload(const char *runtime)
{
    const char *old = getenv("QEMU_SET_ENV");
    char *joined =
        memory_format("LD_PRELOAD=%s%s%s", runtime, old && *old ? "," : "", old ? old : "");
    setenv("QEMU_SET_ENV", joined, 1);
    free(joined);
}
