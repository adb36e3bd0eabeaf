add_executable(trace_round_trip round_trip.c random_run.c)
target_link_libraries(trace_round_trip PRIVATE ftrace_ingest ftrace_replay ${FTRACE_CMOCKA})
add_test(NAME trace.round_trip COMMAND trace_round_trip)

add_executable(trace_ring ring.c)
target_link_libraries(trace_ring PRIVATE ftrace_trace ${FTRACE_CMOCKA})
add_test(NAME trace.ring COMMAND trace_ring)

add_library(trace_story STATIC story.c)
target_link_libraries(trace_story PUBLIC ftrace_ingest)
target_compile_options(trace_story PRIVATE -Wno-missing-field-initializers)
add_executable(write_story write_story.c)
target_link_libraries(write_story PRIVATE trace_story)

add_executable(trace_format_2 format_2.c random_run.c)
target_link_libraries(trace_format_2 PRIVATE trace_story ftrace_analysis ${FTRACE_CMOCKA})
add_test(NAME trace.format_2 COMMAND trace_format_2)
set_tests_properties(trace.round_trip trace.ring PROPERTIES LABELS sanitize)
