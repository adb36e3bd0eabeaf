set(arch ${CMAKE_SYSTEM_PROCESSOR})
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/arch/${arch})
    message(FATAL_ERROR "ftrace has no runtime for ${CMAKE_SYSTEM_NAME} on ${arch}.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c arguments/*.c ../naming/*.c os/linux/*.c arch/*.c
    arch/${arch}/*.c arch/${arch}/*.S)
list(FILTER sources EXCLUDE REGEX "/((real|late)_(shared|static)\\.c|interpose\\.S|no_(in_line|libcalls)\\.c)$")
set_source_files_properties(event.c tape.c tape_head.c arguments/capture.c
    PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)

# Whatever flags the surrounding project has, the runtime is optimised and is not itself traced.
set(CMAKE_C_FLAGS "")
add_compile_options(-O2 -g -fPIC -fvisibility=hidden -fno-stack-protector -U_FORTIFY_SOURCE
    -fno-strict-aliasing -fno-lto)
if(FTRACE_SANITIZE)
    add_compile_definitions(FTRACE_DEBUG)
endif()
add_subdirectory(jit)
# The library is marked for branch protection and shadow stacks only if all of it is, which the C
# library's start files and libgcc's atomics need not be. It has no use for either.
if(arch STREQUAL aarch64)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:C>:-mbranch-protection=standard;-mno-outline-atomics>")
elseif(NOT CMAKE_CROSSCOMPILING)
    include(arch/aarch64/cross.cmake)
endif()
if(arch STREQUAL x86_64)
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-fcf-protection=return>)
endif()
include_directories(. .. include os/linux arch/${arch})
add_library(ftrace_runtime_objects OBJECT ${sources})

# Counting in line needs stand-ins that only the loader can put in place.
file(GLOB in_line CONFIGURE_DEPENDS arch/${arch}/in_line/*.[cS])
if(NOT in_line)
    set(in_line no_in_line.c)
endif()
file(GLOB libcalls CONFIGURE_DEPENDS libcalls/*.c arch/${arch}/libcalls/*.[cS])
set_source_files_properties(libcalls/landings.c PROPERTIES COMPILE_OPTIONS -mgeneral-regs-only)
add_library(ftrace_runtime SHARED $<TARGET_OBJECTS:ftrace_runtime_objects>
    os/linux/real_shared.c os/linux/late_shared.c arch/${arch}/interpose.S ${in_line} ${libcalls})
set_target_properties(ftrace_runtime PROPERTIES
    OUTPUT_NAME ftrace LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR} LINKER_LANGUAGE C)
# See INTERPOSED_VERSIONS. The loader gives a library's first version even to those who name none.
set(libc_version_x86_64 GLIBC_2.2.5)
set(libc_version_aarch64 GLIBC_2.17)
file(CONFIGURE OUTPUT versions.map CONTENT "FTRACE {};\n${libc_version_${arch}} {};\n")
target_compile_definitions(ftrace_runtime PRIVATE
    $<$<COMPILE_LANGUAGE:ASM>:LIBC_VERSION=${libc_version_${arch}}>)
target_link_options(ftrace_runtime PRIVATE -nostartfiles
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/versions.map
    LINKER:-z,now,-z,initfirst,-z,nodelete,-z,defs)

# One object with its internal names made local, so that none can clash with a program's. The
# sampler knows its code by the section's name.
add_library(ftrace_runtime_wrappers OBJECT os/linux/real_static.c os/linux/late_static.c
    arch/${arch}/interpose.S no_in_line.c no_libcalls.c)
target_compile_definitions(ftrace_runtime_wrappers PRIVATE FTRACE_STATIC)
set(objects $<TARGET_OBJECTS:ftrace_runtime_objects> $<TARGET_OBJECTS:ftrace_runtime_wrappers>)
add_custom_command(OUTPUT ${FTRACE_LIB_DIR}/libftrace.a
    COMMAND ${CMAKE_LINKER} -r ${objects} -o ftrace.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --rename-section .text=.ftrace.text ftrace.o
    COMMAND ${CMAKE_AR} rcsD ${FTRACE_LIB_DIR}/libftrace.a ftrace.o
    DEPENDS ftrace_runtime_objects ftrace_runtime_wrappers ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(ftrace_runtime_static ALL DEPENDS ${FTRACE_LIB_DIR}/libftrace.a)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS os/linux/interposed.h)
file(STRINGS os/linux/interposed.h interposed REGEX "^ +X\\(")
string(REGEX MATCHALL "X\\([A-Za-z_]+" interposed "${interposed}")
list(TRANSFORM interposed REPLACE "X\\(" ",--wrap=")
string(JOIN "" wraps ${interposed})
file(CONFIGURE OUTPUT ${FTRACE_LIB_DIR}/static.flags CONTENT "-Wl,-u,__ftrace_register${wraps}\n")
configure_file(include/ftrace.h ${FTRACE_INCLUDE_DIR}/ftrace.h COPYONLY)
configure_file(include/ftrace.hpp ${FTRACE_INCLUDE_DIR}/ftrace.hpp COPYONLY)

install(TARGETS ftrace_runtime LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR})
install(FILES ${FTRACE_LIB_DIR}/libftrace.a ${FTRACE_LIB_DIR}/static.flags
    DESTINATION ${FTRACE_LIB_SUBDIR})
install(FILES include/ftrace.h include/ftrace.hpp DESTINATION include)

if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(os/windows)
endif()
