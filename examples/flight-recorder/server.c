/* Serves many requests, and keeps what led up to the one that fails. */
#include <ftrace.h>

enum { REQUESTS = 2000000, BAD_REQUEST = 1500000 };

static int validate(int request)
{
    return request != BAD_REQUEST;
}

static void report_failure(void)
{
    ftrace_snapshot("failure.ftrace");
}

static void handle(int request)
{
    if (!validate(request))
        report_failure();
}

static void serve(void)
{
    for (int request = 0; request < REQUESTS; request++)
        handle(request);
}

int main(void)
{
    serve();
    return 0;
}
