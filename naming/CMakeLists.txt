# For the tools and the plugins. The runtimes compile these sources with flags of their own.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ftrace_naming STATIC ${sources})
set_target_properties(ftrace_naming PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(ftrace_naming PUBLIC ${PROJECT_SOURCE_DIR})
if(FTRACE_SANITIZE) # which a compiler that loads the plugin does not have
    add_library(ftrace_tool_naming STATIC ${sources})
    target_include_directories(ftrace_tool_naming PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_options(ftrace_tool_naming PRIVATE
        -g -fsanitize=${FTRACE_SANITIZE} -fno-sanitize-recover=all)
else()
    add_library(ftrace_tool_naming ALIAS ftrace_naming)
endif()
