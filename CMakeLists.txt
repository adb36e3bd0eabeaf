cmake_minimum_required(VERSION 3.21)
project(ftrace VERSION 0.1.0 DESCRIPTION "An exact function tracer" LANGUAGES C CXX ASM)

option(FTRACE_WERROR "Treat warnings as errors" OFF)
option(FTRACE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(FTRACE_SANITIZE "" CACHE STRING "Sanitizers for the ftrace command, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${FTRACE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE FTRACE_VERSION="${PROJECT_VERSION}")

# The build tree has the layout of an install, so the command finds its parts the same way in both.
set(FTRACE_LIB_SUBDIR lib/ftrace)
set(FTRACE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(FTRACE_LIB_DIR ${PROJECT_BINARY_DIR}/${FTRACE_LIB_SUBDIR})
set(FTRACE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)

set(parts naming runtime plugin-common plugin-gcc plugin-clang tools examples packaging)
if(WIN32) # ftrace.exe alone: the rest comes from the build for Linux
    set(parts naming tools)
    set(FTRACE_TESTS OFF)
endif()
foreach(part ${parts})
    add_subdirectory(${part})
endforeach()

if(FTRACE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
