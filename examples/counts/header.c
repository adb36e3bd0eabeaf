#include "header.h"

#include <stdlib.h>

static long parse_header(const char *message, char **rest)
{
    return strtol(message, rest, 10);
}

static inline long parse_field(char **rest)
{
    return strtol(*rest + 1, rest, 10);
}

long message_sum(const char *message)
{
    char *rest;
    long sum = 0;
    for (long fields = parse_header(message, &rest); fields > 0; fields--)
        sum += parse_field(&rest);
    return sum;
}
