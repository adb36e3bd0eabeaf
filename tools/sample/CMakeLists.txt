pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
ftrace_tool_library(sample ftrace_ingest ftrace_symbol PkgConfig::LIBDW Threads::Threads)

file(GLOB parts CONFIGURE_DEPENDS source/*.c code/*.c jit/*.c arch/${CMAKE_SYSTEM_PROCESSOR}/*.c)
target_sources(ftrace_sample PRIVATE ${parts})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    find_library(FTRACE_ZYDIS Zydis REQUIRED)
    target_link_libraries(ftrace_sample PUBLIC ${FTRACE_ZYDIS})
endif()
