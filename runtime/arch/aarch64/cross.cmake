# Builds the aarch64 runtime into lib/ftrace/aarch64-linux-gnu, if there is a cross compiler.
set(triple aarch64-linux-gnu)
set(names)
foreach(major RANGE 11 20)
    list(PREPEND names ${triple}-gcc-${major})
endforeach()
find_program(FTRACE_AARCH64_CC NAMES ${triple}-gcc ${names}
    DOC "The C compiler for the aarch64 cross runtime, or OFF for none")
if(NOT FTRACE_AARCH64_CC)
    return()
endif()
execute_process(COMMAND ${FTRACE_AARCH64_CC} -print-file-name=libc.so
    OUTPUT_VARIABLE libc OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${libc}")
    message(STATUS "ftrace: no runtime for ${triple}: ${FTRACE_AARCH64_CC} has no C library "
        "(on Debian, libc6-dev-arm64-cross)")
    return()
endif()

include(ExternalProject)
ExternalProject_Add(ftrace_runtime_aarch64
    SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}/cross
    # The empty flags keep out the environment's, which are meant for this machine's compiler.
    CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
        -DCMAKE_C_COMPILER=${FTRACE_AARCH64_CC} -DCMAKE_C_FLAGS= -DCMAKE_ASM_FLAGS=
        -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_SHARED_LINKER_FLAGS=
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DFTRACE_WERROR=${FTRACE_WERROR}
        -DFTRACE_VERSION=${PROJECT_VERSION} -DFTRACE_LIB_DIR=${FTRACE_LIB_DIR}/${triple}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
install(DIRECTORY ${FTRACE_LIB_DIR}/${triple} DESTINATION ${FTRACE_LIB_SUBDIR})
message(STATUS "ftrace: runtime for ${triple} with ${FTRACE_AARCH64_CC}")
