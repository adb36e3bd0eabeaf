#include <gtest/gtest.h>

#define FTRACE_FAIL(message) ADD_FAILURE() << (message)
#include <ftrace.h>

extern "C" {
#include "header.h"
}

TEST(Message, ParsesTheHeaderOnce)
{
    ftrace_count_begin();
    EXPECT_EQ(message_sum("3:10,20,30"), 60);
    ftrace_count_end();
    FTRACE_ASSERT_CALLS("parse_header", 1);
    FTRACE_ASSERT_CALLS("parse_field", 3);
}
