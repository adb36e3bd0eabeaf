# What find_package(ftrace) reads. This file is in PREFIX/lib/cmake/ftrace.
include(${CMAKE_CURRENT_LIST_DIR}/ftraceTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ftraceFunctions.cmake)
if(NOT TARGET ftrace::ftrace)
    _ftrace_import_targets("${CMAKE_CURRENT_LIST_DIR}/../../..")
endif()
