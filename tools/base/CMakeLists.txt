ftrace_tool_library(base PkgConfig::XXHASH)
