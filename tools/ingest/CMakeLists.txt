ftrace_tool_library(ingest ftrace_trace ftrace_symbol)
target_compile_options(ftrace_ingest PRIVATE -fno-tree-slp-vectorize)
