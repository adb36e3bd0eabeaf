find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# Makes the library ftrace_NAME from the C files of the current folder.
function(ftrace_tool_library name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_library(ftrace_${name} STATIC ${sources})
    target_include_directories(ftrace_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tools)
    target_link_libraries(ftrace_${name} PUBLIC ${ARGN})
    if(FTRACE_SANITIZE)
        target_compile_options(ftrace_${name} PUBLIC
            -g -fsanitize=${FTRACE_SANITIZE} -fno-sanitize-recover=all)
        target_link_options(ftrace_${name} PUBLIC -fsanitize=${FTRACE_SANITIZE})
    endif()
endfunction()

foreach(part base trace sample record analysis export view cli)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
        add_subdirectory(${part})
    endif()
endforeach()
