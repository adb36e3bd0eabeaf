#include "cli/ranks.h"

#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "present/message.h"
#include "present/system.h"

/* The first that is set decides. mpirun starts its own daemons through Slurm, so Slurm is last. */
static const struct launcher {
    const char *rank, *count;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, /* Open MPI */
    {"PMI_RANK", "PMI_SIZE"},                         /* MPICH, and those that share its Hydra */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},         /* srun */
    {"SLURM_PROCID", "SLURM_NTASKS"},
};

static bool read_variable(const char *name, uint64_t *value)
{
    const char *text = getenv(name);
    return text && text_read_count(text, value) && *value <= UINT32_MAX;
}

/* A batch script is task 0 of all the tasks that it may start, and is no rank. */
static bool is_batch_script(const struct launcher *launcher)
{
    return strcmp(launcher->count, "SLURM_NTASKS") == 0 && getenv("SLURM_JOB_ID") &&
           !getenv("SLURM_STEP_ID");
}

static struct trace_rank ask_launchers(void)
{
    for (const struct launcher *at = launchers; at < launchers + COUNT_OF(launchers); at++) {
        uint64_t rank, count;
        if (read_variable(at->rank, &rank) && read_variable(at->count, &count) && rank < count)
            return count > 1 && !is_batch_script(at)
                       ? (struct trace_rank){(uint32_t)rank, (uint32_t)count}
                       : (struct trace_rank){0};
    }
    return (struct trace_rank){0};
}

static char *path_for(const char *path, uint32_t rank)
{
    const char *base = text_base_name(path), *ending = strrchr(base, '.');
    if (!ending || ending == base || strcmp(ending, ".ftrace") != 0)
        ending = base + strlen(base);
    return memory_format("%.*s.rank%u%s", (int)(ending - path), path, rank, ending);
}

void ranks_find_own(struct trace_rank *rank, const char **output)
{
    struct stat status;
    *rank = ask_launchers();
    if (rank->count && (stat(*output, &status) != 0 || S_ISREG(status.st_mode)))
        *output = path_for(*output, rank->number);
}

/* Rank 0 says how many there are, so files that a larger job left are not taken. */
static void add_job(text_list *files, const char *path, const char *first)
{
    enum { MOST_MISSING = 4096 }; /* in a row */
    struct error error;
    struct trace *trace = trace_open(&first, 1, &error);
    if (!trace)
        die("%s", error.message);
    uint32_t count = trace->files.items->rank.count;
    trace_close(trace);
    for (uint32_t rank = 0, missing = 0; rank < count && missing < MOST_MISSING; rank++) {
        char *file = path_for(path, rank);
        missing = system_exists(file) ? 0 : missing + 1;
        if (missing)
            free(file);
        else
            *ARRAY_ADD(*files) = file;
    }
}

text_list ranks_find_files(const char *path)
{
    text_list files = {0};
    char *first = path_for(path, 0);
    struct stat plain, ranked;
    if (stat(first, &ranked) == 0) {
        if (stat(path, &plain) != 0)
            add_job(&files, path, first);
        else if (ranked.st_mtime > plain.st_mtime)
            say("reading %s, though %s is newer. For the job, name its files.", path, first);
    }
    free(first);
    if (!files.count)
        *ARRAY_ADD(files) = path;
    return files;
}
