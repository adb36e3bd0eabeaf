set(FTRACE_CLANG_VERSIONS "14;19;22" CACHE STRING
    "Major versions of Clang to build back ends for, where their headers are installed")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(major ${FTRACE_CLANG_VERSIONS})
    find_path(FTRACE_CLANG_${major}_INCLUDE clang/CodeGen/ModuleBuilder.h
        PATHS /usr/lib/llvm-${major}/include /usr/lib64/llvm${major}/include NO_DEFAULT_PATH
        DOC "The folder that holds the headers of Clang and LLVM ${major}")
    set(headers ${FTRACE_CLANG_${major}_INCLUDE})
    if(NOT EXISTS ${headers}/llvm/Passes/PassBuilder.h)
        message(STATUS "ftrace: no back end for Clang ${major}: "
            "it needs libclang-${major}-dev and llvm-${major}-dev")
        continue()
    endif()
    message(STATUS "ftrace: back end for Clang ${major}")

    # Clang's own process supplies its libraries. Nearly all the build time goes to their headers,
    # so those are read once; nearly all the run time is theirs, so optimising here gains nothing.
    set(target ftrace_clang_${major})
    add_library(${target} MODULE ${sources})
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ftrace-clang-${major} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR}
        CXX_STANDARD 17 VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_include_directories(${target} SYSTEM PRIVATE ${headers})
    target_compile_options(${target} PRIVATE -O0 -fno-exceptions)
    target_compile_definitions(${target} PRIVATE NDEBUG)
    target_link_libraries(${target} PRIVATE ftrace_plugin_common ${CMAKE_DL_LIBS})
    install(TARGETS ${target} LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR})
    add_dependencies(${target} ftrace_loader)
    set_property(GLOBAL APPEND PROPERTY FTRACE_BACK_ENDS ${target})
endforeach()
