pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
ftrace_tool_library(sample ftrace_trace ftrace_symbol PkgConfig::LIBDW)
