ftrace_tool_library(trace ftrace_base PkgConfig::ZSTD PkgConfig::XXHASH Threads::Threads)
target_include_directories(ftrace_trace PUBLIC ${PROJECT_SOURCE_DIR})
# Vectorised copies of struct times would wait on the stores of its two halves.
target_compile_options(ftrace_trace PRIVATE -fno-tree-slp-vectorize)
