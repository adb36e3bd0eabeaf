ftrace_tool_library(ingest ftrace_trace)
target_compile_options(ftrace_ingest PRIVATE -fno-tree-slp-vectorize)
