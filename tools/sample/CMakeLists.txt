pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
ftrace_tool_library(sample ftrace_ingest ftrace_symbol PkgConfig::LIBDW)
