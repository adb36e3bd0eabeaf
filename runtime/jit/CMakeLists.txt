# Libraries that JITs load to talk to other profilers. They have a folder to themselves, since
# `ftrace record --sample` puts it on the loader's path.
include_directories(../include)

add_library(ftrace_vtune MODULE vtune.c)
set_target_properties(ftrace_vtune PROPERTIES OUTPUT_NAME ftrace-vtune)

add_library(ftrace_opagent SHARED opagent.c)
set_target_properties(ftrace_opagent PROPERTIES OUTPUT_NAME opagent SOVERSION 1)
target_link_options(ftrace_opagent PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opagent.map)

# One source under the two names by which AMD's profilers have it.
set(amd CAJitNtfyLib AMDTJITProfileAgent)
foreach(name ${amd})
    add_library(ftrace_${name} SHARED amd.c)
    set_target_properties(ftrace_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

set(libraries vtune opagent ${amd})
list(TRANSFORM libraries PREPEND ftrace_)
set_target_properties(${libraries} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR}/jit)
install(TARGETS ${libraries} LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR}/jit)
