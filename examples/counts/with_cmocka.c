#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define FTRACE_FAIL(message) fail_msg("%s", message)
#include <ftrace.h>

#include "header.h"

static void parses_the_header_once(void **state)
{
    (void)state;
    ftrace_count_begin();
    assert_int_equal(message_sum("3:10,20,30"), 60);
    ftrace_count_end();
    FTRACE_ASSERT_CALLS("parse_header", 1);
    FTRACE_ASSERT_CALLS("parse_field", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(parses_the_header_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
