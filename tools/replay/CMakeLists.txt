ftrace_tool_library(replay ftrace_trace)
# Vectorised copies of struct times would wait on the stores of its two halves.
target_compile_options(ftrace_replay PRIVATE -fno-tree-slp-vectorize)
