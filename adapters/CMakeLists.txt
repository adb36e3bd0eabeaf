# The adapters for stock VMs. Each is built if its VM's headers are here; Python's needs none.
set(subdir ${FTRACE_LIB_SUBDIR}/adapters)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(. ${FTRACE_INCLUDE_DIR})
add_compile_options(-fno-plt)
add_link_options(LINKER:--as-needed)

add_library(ftrace_adapter_common STATIC common/adapter.c common/stack.c common/table.c
    common/vm.c)
target_include_directories(ftrace_adapter_common PRIVATE ../runtime) # for hook_abi.h

# Builds and installs the library `path`, which is relative to the prefix.
function(add_module target path)
    get_filename_component(folder ${path} DIRECTORY)
    get_filename_component(name ${path} NAME)
    add_library(${target} MODULE ${ARGN})
    set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    # The sampler knows ftrace's own code by this name.
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
        COMMAND ${CMAKE_OBJCOPY} --rename-section .text=.ftrace.text $<TARGET_FILE:${target}>)
    install(TARGETS ${target} LIBRARY DESTINATION ${folder})
endfunction()

# An adapter finds the runtime by its own place, and stays loaded, since threads may outlive a VM.
function(add_adapter target path)
    add_module(${target} ${path} ${ARGN})
    get_filename_component(folder /${path} DIRECTORY)
    file(RELATIVE_PATH to_runtime ${folder} /${FTRACE_LIB_SUBDIR})
    target_link_libraries(${target} PRIVATE ftrace_adapter_common ftrace_runtime)
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/${to_runtime}")
endfunction()

# Copies files into the build tree's `folder`, and installs them there.
function(add_files folder)
    foreach(file ${ARGN})
        configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${file} COPYONLY)
        get_filename_component(within ${file} DIRECTORY)
        set(kind FILES)
        if(file MATCHES "\\.sh$")
            set(kind PROGRAMS)
        endif()
        install(${kind} ${file} DESTINATION ${folder}/${within})
    endforeach()
endfunction()

function(add_link path target)
    get_filename_component(folder ${path} DIRECTORY)
    file(RELATIVE_PATH relative /${folder} /${target})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${relative} ${PROJECT_BINARY_DIR}/${path} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${folder})
endfunction()

add_module(ftrace_adapter_loader ${subdir}/loader.so loader.c)
target_link_libraries(ftrace_adapter_loader PRIVATE ftrace_adapter_common)

file(GLOB sources CONFIGURE_DEPENDS python/*.c)
add_adapter(ftrace_python ${subdir}/python.so ${sources})
add_files(${subdir} python/ftrace.py)
add_link(lib/python3/dist-packages/ftrace.py ${subdir}/python/ftrace.py)

file(GLOB sources CONFIGURE_DEPENDS lua/*.c)
foreach(version 5.1 5.2 5.3 5.4)
    string(REPLACE . _ suffix _${version})
    string(REPLACE _5_4 "" suffix ${suffix})
    find_path(FTRACE_LUA${suffix}_INCLUDE_DIR lua.h
        PATHS /usr/include/lua${version} /usr/local/include/lua${version}
        NO_DEFAULT_PATH DOC "The folder with Lua ${version}'s lua.h")
    if(FTRACE_LUA${suffix}_INCLUDE_DIR)
        add_adapter(ftrace_lua${suffix} lib/lua/${version}/ftrace.so ${sources})
        target_include_directories(ftrace_lua${suffix} SYSTEM PRIVATE
            ${FTRACE_LUA${suffix}_INCLUDE_DIR})
    else()
        message(STATUS "ftrace: no adapter for Lua ${version}, whose headers are missing")
    endif()
endforeach()

find_program(FTRACE_RUBY ruby DOC "The Ruby to build an adapter for")
if(FTRACE_RUBY)
    execute_process(OUTPUT_VARIABLE ruby COMMAND ${FTRACE_RUBY} --disable=all -rrbconfig -e
        "print RbConfig::CONFIG.values_at(*%w[rubyhdrdir rubyarchhdrdir MAJOR MINOR]) * 59.chr")
endif()
string(REGEX MATCH "^(.*);(.*);(3);(.*)$" is_ruby_3 "${ruby}")
if(is_ruby_3 AND EXISTS "${CMAKE_MATCH_1}/ruby.h")
    add_adapter(ftrace_ruby ${subdir}/ruby-${CMAKE_MATCH_3}.${CMAKE_MATCH_4}/ftrace.so
        ruby/functions.c ruby/module.c)
    target_include_directories(ftrace_ruby SYSTEM PRIVATE ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
else()
    message(STATUS "ftrace: no adapter for Ruby, which needs Ruby 3 and its headers (ruby-dev)")
endif()

add_adapter(ftrace_squeak ${subdir}/squeak/so.FtracePlugin squeak/plugin.c)
target_link_options(ftrace_squeak PRIVATE LINKER:-soname,libFtracePlugin.so)
add_files(${subdir} squeak/Ftrace.st)

# OCaml's adapter is built into a runtime on the user's machine.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ocaml/* common/*.h)
add_files(${subdir} ${sources})
set_target_properties(ftrace_adapter_common PROPERTIES PREFIX "" OUTPUT_NAME common
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${subdir}/ocaml)
install(TARGETS ftrace_adapter_common ARCHIVE DESTINATION ${subdir}/ocaml)
add_link(bin/ftrace-build-ocamlrun ${subdir}/ocaml/build.sh)
