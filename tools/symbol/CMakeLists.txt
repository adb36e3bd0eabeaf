if(WIN32)
    ftrace_tool_library(symbol ftrace_base stdc++)
    return()
endif()

find_path(FTRACE_LIBIBERTY_INCLUDE demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(FTRACE_SYMBOL_LIBIBERTY iberty REQUIRED)

ftrace_tool_library(symbol ftrace_base ${FTRACE_SYMBOL_LIBIBERTY})
target_include_directories(ftrace_symbol SYSTEM PRIVATE ${FTRACE_LIBIBERTY_INCLUDE})
target_compile_definitions(ftrace_symbol PRIVATE HAVE_DECL_BASENAME=1)
