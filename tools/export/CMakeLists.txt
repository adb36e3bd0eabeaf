ftrace_tool_library(export ftrace_analysis ZLIB::ZLIB)

# gmon reads the program's symbols.
if(WIN32)
    target_sources(ftrace_export PRIVATE symbols/none.c)
else()
    pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
    target_sources(ftrace_export PRIVATE symbols/elf.c)
    target_link_libraries(ftrace_export PRIVATE ftrace_symbol PkgConfig::LIBELF)
endif()
