# The runtime alone, as a project for a cross compiler. cross.cmake runs it.
cmake_minimum_required(VERSION 3.21)
project(ftrace_cross_runtime LANGUAGES C ASM)

set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra $<$<BOOL:${FTRACE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE FTRACE_VERSION="${FTRACE_VERSION}")
set(FTRACE_LIB_SUBDIR .)
set(FTRACE_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
add_subdirectory(../../.. runtime)
