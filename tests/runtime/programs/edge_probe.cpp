// Preloaded, it follows a program's callers, and writes the count of each line of $EDGES.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ftrace.h>

struct Answerer {
    ~Answerer()
    {
        char *edges = std::getenv("EDGES");
        std::FILE *file = edges ? std::fopen("answers", "w") : nullptr;
        if (!file)
            return;
        while (const char *edge = strsep(&edges, "\n"))
            std::fprintf(file, "%lld\n", static_cast<long long>(ftrace_calls(edge)));
        std::fclose(file);
    }
};

__attribute__((constructor)) static void begin()
{
    thread_local Answerer answerer; // so that it ends before the program is unloaded
    ftrace_count_begin_with_callers();
}
