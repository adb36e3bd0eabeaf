set(FTRACE_EXTRA_GCC "" CACHE STRING "More GCCs to build back ends for, as a list of paths")

execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine
    OUTPUT_VARIABLE host_triple OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REGEX REPLACE "-(pc|unknown)-" "-" host_triple "${host_triple}")

# Builds the back end for `compiler`, and sets `problem` to the reason if it cannot.
function(ftrace_gcc_back_end compiler problem)
    set(${problem} "" PARENT_SCOPE)
    foreach(query dumpversion dumpmachine print-file-name=plugin)
        string(REGEX REPLACE "-.*" "" answer ${query})
        execute_process(COMMAND ${compiler} -${query}
            OUTPUT_VARIABLE ${answer} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endforeach()
    string(REGEX MATCH "^[0-9]+" major "${dumpversion}")
    if(NOT major OR major LESS 11)
        set(${problem} "${compiler} is not GCC 11 or later" PARENT_SCOPE)
        return()
    elseif(NOT EXISTS "${print}/include/gcc-plugin.h")
        set(${problem} "${compiler} has no plugin headers (on Debian, gcc-${major}-plugin-dev)"
            PARENT_SCOPE)
        return()
    endif()

    set(name ftrace-gcc-${major})
    string(REGEX REPLACE "-(pc|unknown)-" "-" triple ${dumpmachine})
    if(NOT triple STREQUAL host_triple)
        string(APPEND name -${dumpmachine})
    endif()
    if(TARGET ${name})
        return()
    endif()

    add_library(${name} MODULE
        classes.cpp functions.cpp fuse.cpp inlined.cpp loops.cpp place.cpp plugin.cpp purity.cpp
        sites.cpp tail_calls.cpp unwind.cpp weights.cpp)
    # GCC's headers take far longer to compile than any of these files.
    set_target_properties(${name} PROPERTIES
        PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR} CXX_STANDARD 17
        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${name} SYSTEM PRIVATE ${print}/include)
    target_compile_definitions(${name} PRIVATE FTRACE_GCC_TRIPLE="${dumpmachine}")
    target_compile_options(${name} PRIVATE -fno-rtti -fno-exceptions)
    target_link_libraries(${name} PRIVATE ftrace_plugin_common)
    add_dependencies(${name} ftrace_loader)
    install(TARGETS ${name} LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR})
    set_property(GLOBAL APPEND PROPERTY FTRACE_BACK_ENDS ${name})
    message(STATUS "ftrace: back end ${name} for ${compiler}")
endfunction()

set(names gcc)
foreach(major RANGE 11 20)
    list(APPEND names gcc-${major})
endforeach()
list(TRANSFORM names PREPEND aarch64-linux-gnu- OUTPUT_VARIABLE aarch64_names)
list(APPEND names ${aarch64_names})
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    list(PREPEND names ${CMAKE_C_COMPILER})
endif()
list(APPEND names x86_64-w64-mingw32-gcc)
foreach(name ${names})
    unset(compiler)
    find_program(compiler ${name} NO_CACHE)
    if(compiler)
        ftrace_gcc_back_end(${compiler} problem)
        if(problem)
            message(STATUS "ftrace: no back end: ${problem}")
        endif()
    endif()
endforeach()

foreach(compiler ${FTRACE_EXTRA_GCC})
    ftrace_gcc_back_end(${compiler} problem)
    if(problem)
        message(WARNING "ftrace: no back end: ${problem}")
    endif()
endforeach()
