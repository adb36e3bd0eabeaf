pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
find_path(FTRACE_LIBIBERTY_INCLUDE demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(FTRACE_SAMPLE_LIBIBERTY iberty REQUIRED)

ftrace_tool_library(sample ftrace_trace)
target_include_directories(ftrace_sample SYSTEM PRIVATE ${FTRACE_LIBIBERTY_INCLUDE})
target_compile_definitions(ftrace_sample PRIVATE HAVE_DECL_BASENAME=1)
target_link_libraries(ftrace_sample PRIVATE PkgConfig::LIBDW ${FTRACE_SAMPLE_LIBIBERTY})
