ftrace_tool_library(analysis ftrace_replay ftrace_tool_naming m)
# A vector load of a wall and CPU time that were just stored one by one stalls the processor.
target_compile_options(ftrace_analysis PRIVATE -fno-tree-slp-vectorize)
