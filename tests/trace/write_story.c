/* write_story PATH STORY: for the tests of the commands. */
#include "story.h"

int main(int argc, char **argv)
{
    struct trace *trace = argc == 3 ? story_open(argv[1], argv[2], 0) : NULL;
    int status = !trace;
    trace_close(trace);
    return status;
}
