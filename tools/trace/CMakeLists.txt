ftrace_tool_library(trace ftrace_base PkgConfig::ZSTD PkgConfig::XXHASH
    Threads::Threads)
target_include_directories(ftrace_trace PUBLIC ${PROJECT_SOURCE_DIR})
