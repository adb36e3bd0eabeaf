#include <gtest/gtest.h>

#include <ftrace.hpp>

extern "C" {
#include "header.h"
}

TEST(Message, ParsesTheHeaderOnce)
{
    ftrace::Counter counter;
    EXPECT_EQ(message_sum("3:10,20,30"), 60);
    FTRACE_ASSERT_CALLS("parse_header", 1);
    EXPECT_LE(counter.calls("message_sum -> parse_field"), 3);
}
