ftrace_tool_library(record ftrace_ingest ftrace_sample ftrace_tool_naming)
target_include_directories(ftrace_record PRIVATE
    ${PROJECT_SOURCE_DIR}/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})
