ftrace_tool_library(export ftrace_analysis ZLIB::ZLIB)

# gmon reads the program's symbols, and otf2 has a library of its own.
if(WIN32)
    target_sources(ftrace_export PRIVATE symbols/none.c)
else()
    pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
    pkg_check_modules(OTF2 REQUIRED IMPORTED_TARGET otf2>=3)
    target_sources(ftrace_export PRIVATE symbols/elf.c)
    target_link_libraries(ftrace_export PRIVATE ftrace_symbol PkgConfig::LIBELF PkgConfig::OTF2)
endif()
