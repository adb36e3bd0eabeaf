#include <catch2/catch.hpp>

#include <ftrace.hpp>

extern "C" {
#include "header.h"
}

// NOLINTBEGIN(bugprone-chained-comparison): that is how Catch2 takes an expression apart
TEST_CASE("the header is parsed once")
{
    ftrace::Counter counter;
    REQUIRE(message_sum("3:10,20,30") == 60);
    FTRACE_ASSERT_CALLS("parse_header", 1);
    CHECK(counter.calls("message_sum -> parse_field") <= 3);
}
// NOLINTEND(bugprone-chained-comparison)
