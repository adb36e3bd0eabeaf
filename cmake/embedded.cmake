# ftrace inside another project, by FetchContent or add_subdirectory. It gets a build of its own, so
# that none of the project's flags, properties and install rules reach it, and only the parts that
# the project's compilers need are made.
option(FTRACE_COMMAND "Build the ftrace command, which counts inside unit tests do not need" ON)

if(CMAKE_CROSSCOMPILING AND NOT (CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME
        AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(${CMAKE_HOST_SYSTEM_PROCESSOR})?$"))
    message(FATAL_ERROR "ftrace cannot be built inside a cross-compiled project. Install it, and "
        "add the output of `ftrace flags --target TRIPLE` to the project's flags.")
endif()

set(parts ftrace_loader ftrace_runtime ftrace_runtime_static)
if(FTRACE_COMMAND)
    list(APPEND parts ftrace)
endif()

# The settings go through a file, since lists do not survive a command line.
set(settings "")
macro(_ftrace_setting name value)
    string(APPEND settings "set(${name} [==[${value}]==] CACHE STRING \"\" FORCE)\n")
endmacro()
get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX
    "^(FTRACE_.*|CMAKE_(PREFIX_PATH|MAKE_PROGRAM|(C|CXX)_COMPILER_LAUNCHER))$")
foreach(name IN LISTS names)
    _ftrace_setting(${name} "${${name}}")
endforeach()

set(gccs ${FTRACE_EXTRA_GCC})
set(clangs "")
foreach(language C CXX Fortran)
    string(REGEX MATCH "^[0-9]+" major "${CMAKE_${language}_COMPILER_VERSION}")
    if(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
        list(APPEND gccs "${CMAKE_${language}_COMPILER}")
        list(APPEND parts ftrace-gcc-${major})
    elseif(CMAKE_${language}_COMPILER_ID STREQUAL "Clang")
        list(APPEND clangs ${major})
        list(APPEND parts ftrace_clang_${major})
    else()
        continue()
    endif()
    _ftrace_setting(CMAKE_${language}_COMPILER "${CMAKE_${language}_COMPILER}")
endforeach()
if(NOT gccs AND NOT clangs)
    message(FATAL_ERROR "ftrace needs a project that is compiled by GCC or Clang. Add it after "
        "project() has enabled C, CXX or Fortran.")
endif()
list(REMOVE_DUPLICATES clangs)
list(REMOVE_DUPLICATES parts)
_ftrace_setting(FTRACE_EXTRA_GCC "${gccs}")
_ftrace_setting(FTRACE_CLANG_VERSIONS "${clangs}")
_ftrace_setting(FTRACE_ONLY "${parts}")
_ftrace_setting(FTRACE_TREE "${CMAKE_CURRENT_BINARY_DIR}")
_ftrace_setting(CMAKE_BUILD_TYPE Release)

set(own_build "${CMAKE_CURRENT_BINARY_DIR}/own")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
set(cmake "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS
    --unset=ASMFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE --unset=MAKEFLAGS
    "${CMAKE_COMMAND}")
file(WRITE "${own_build}/settings.cmake" "${settings}")
execute_process(
    COMMAND ${cmake} -G "${generator}" -C "${own_build}/settings.cmake"
        -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${own_build}"
    OUTPUT_VARIABLE log ERROR_VARIABLE log RESULT_VARIABLE status)
if(NOT status EQUAL 0)
    message(FATAL_ERROR "ftrace could not be configured:\n${log}")
endif()
string(JOIN ", " listed ${parts})
message(STATUS "ftrace: building ${listed}")

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
    set(cores $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()
add_custom_target(ftrace_parts ALL
    COMMAND ${cmake} --build "${own_build}" --parallel ${cores} --target ${parts}
    BYPRODUCTS "${CMAKE_CURRENT_BINARY_DIR}/lib/ftrace/libftrace.a"
    COMMENT "Building ftrace" USES_TERMINAL VERBATIM)

include("${CMAKE_CURRENT_LIST_DIR}/ftraceTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ftraceFunctions.cmake")
_ftrace_import_targets("${CMAKE_CURRENT_BINARY_DIR}")
foreach(name ftrace plugin api api_static)
    add_dependencies(ftrace::${name} ftrace_parts)
endforeach()
