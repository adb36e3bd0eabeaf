# ftrace.dll and its import library, cross-compiled when MinGW is there.
set(triple x86_64-w64-mingw32)
find_program(FTRACE_MINGW_GCC NAMES ${triple}-gcc DOC "MinGW's GCC, or OFF for no Windows runtime")
if(NOT FTRACE_MINGW_GCC)
    message(STATUS "ftrace: no runtime for Windows: ${triple}-gcc is missing")
    return()
endif()

set(root ${PROJECT_SOURCE_DIR}/runtime)
set(arch ${root}/arch/x86_64)
file(GLOB sources CONFIGURE_DEPENDS ${root}/*.c *.c ${arch}/windows/*.c ${arch}/windows/*.S
    ${PROJECT_SOURCE_DIR}/naming/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/(sites|site_table|stub_area|wake|tape|tape_head)\\.c$")
list(APPEND sources ${arch}/state.c)
set(light ${root}/event.c ${arch}/windows/sites.c)
# Wine cannot unwind from an epilogue that ends in a jump.
set(options -std=gnu11 -O2 -g -Wall -Wextra -fno-strict-aliasing -fno-optimize-sibling-calls
    -mcmodel=small -D_GNU_SOURCE -DWIN32_LEAN_AND_MEAN
    -I${root} -I${PROJECT_SOURCE_DIR} -I${root}/include -I${CMAKE_CURRENT_SOURCE_DIR} -I${arch})
if(FTRACE_WERROR)
    list(APPEND options -Werror)
endif()

set(objects)
foreach(source ${sources})
    file(RELATIVE_PATH name ${root} ${source})
    string(MAKE_C_IDENTIFIER ${name} name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.obj)
    set(registers)
    if(source IN_LIST light)
        set(registers -mgeneral-regs-only)
    endif()
    add_custom_command(OUTPUT ${object}
        COMMAND ${FTRACE_MINGW_GCC} ${options} ${registers} -MD -MF ${object}.d -c ${source}
            -o ${object}
        DEPENDS ${source} DEPFILE ${object}.d VERBATIM)
    list(APPEND objects ${object})
endforeach()

set(folder ${FTRACE_LIB_DIR}/${triple})
set(products ${folder}/ftrace.dll ${folder}/libftrace.dll.a)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${products}
    COMMAND ${FTRACE_MINGW_GCC} -shared -static ${objects} -o ${folder}/ftrace.dll
        -Xlinker --out-implib=${folder}/libftrace.dll.a -Wl,--no-insert-timestamp
    DEPENDS ${objects} VERBATIM)

# AMD's interface for JITs. Its clients load it by name, and the recorder has this folder on PATH.
set(bridge ${folder}/CAJitNtfyLib.dll)
add_custom_command(OUTPUT ${bridge}
    COMMAND ${FTRACE_MINGW_GCC} ${options} -Wno-address -shared -static ${root}/jit/amd.c
        ${folder}/libftrace.dll.a -o ${bridge} -Wl,--no-insert-timestamp
    DEPENDS ${root}/jit/amd.c ${products} VERBATIM)
list(APPEND products ${bridge})
add_custom_target(ftrace_runtime_windows ALL DEPENDS ${products})
install(FILES ${products} DESTINATION ${FTRACE_LIB_SUBDIR}/${triple})
