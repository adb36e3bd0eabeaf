set(FTRACE_CLANG_VERSIONS "14;15;16;17;18;19;20;21;22;23" CACHE STRING
    "Major versions of Clang to build back ends for, where their headers are installed")
set(FTRACE_EXTRA_CLANG "" CACHE STRING "More Clangs to build back ends for, as a list of paths")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# Builds the back end, unless the folder `headers` lacks those of Clang or of LLVM.
function(ftrace_clang_back_end major headers)
    set(target ftrace_clang_${major})
    if(TARGET ${target} OR NOT EXISTS ${headers}/clang/AST/Decl.h
       OR NOT EXISTS ${headers}/llvm/Passes/PassBuilder.h)
        return()
    endif()
    message(STATUS "ftrace: back end for Clang ${major}")

    # Clang's own process supplies its libraries. Nearly all the build time goes to their headers,
    # so those are read once; nearly all the run time is theirs, so optimising here gains nothing.
    add_library(${target} MODULE ${sources})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ftrace-clang-${major} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR}
        CXX_STANDARD 17 VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${target} SYSTEM PRIVATE ${headers})
    target_compile_options(${target} PRIVATE -O0 -fno-exceptions -fno-rtti)
    target_compile_definitions(${target} PRIVATE NDEBUG)
    target_link_libraries(${target} PRIVATE ftrace_plugin_common ${CMAKE_DL_LIBS})
    install(TARGETS ${target} LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR})
    add_dependencies(${target} ftrace_loader)
    set_property(GLOBAL APPEND PROPERTY FTRACE_BACK_ENDS ${target})
endfunction()

# A Clang's own files are in PREFIX/lib/clang/VERSION, and its headers in PREFIX/include.
foreach(compiler ${FTRACE_EXTRA_CLANG})
    execute_process(COMMAND ${compiler} -print-resource-dir
        OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT resources MATCHES "^(.*)/[^/]+/clang/([0-9]+)[^/]*$" OR CMAKE_MATCH_2 LESS 14)
        message(WARNING "ftrace: no back end: ${compiler} is not Clang 14 or later")
        continue()
    endif()
    ftrace_clang_back_end(${CMAKE_MATCH_2} ${CMAKE_MATCH_1}/include)
    if(NOT TARGET ftrace_clang_${CMAKE_MATCH_2})
        message(WARNING "ftrace: no back end for ${compiler}: "
            "${CMAKE_MATCH_1}/include lacks the headers of Clang or of LLVM")
    endif()
endforeach()

foreach(major ${FTRACE_CLANG_VERSIONS})
    foreach(headers ${FTRACE_CLANG_${major}_INCLUDE} /usr/lib/llvm-${major}/include
            /usr/lib64/llvm${major}/include)
        ftrace_clang_back_end(${major} ${headers})
    endforeach()
    if(NOT TARGET ftrace_clang_${major} AND EXISTS /usr/bin/clang-${major})
        message(STATUS "ftrace: no back end for Clang ${major}: "
            "it needs libclang-${major}-dev and llvm-${major}-dev")
    endif()
endforeach()
