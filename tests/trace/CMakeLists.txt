add_executable(trace_round_trip round_trip.c random_run.c)
target_link_libraries(trace_round_trip PRIVATE ftrace_ingest ftrace_replay ${FTRACE_CMOCKA})
add_test(NAME trace.round_trip COMMAND trace_round_trip)

add_executable(trace_budget budget.c story.c)
target_link_libraries(trace_budget PRIVATE ftrace_ingest ftrace_analysis ${FTRACE_CMOCKA})
add_test(NAME trace.budget COMMAND trace_budget)
set_tests_properties(trace.round_trip PROPERTIES LABELS sanitize)
