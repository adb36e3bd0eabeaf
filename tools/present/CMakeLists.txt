ftrace_tool_library(present ftrace_analysis)
target_compile_options(ftrace_present PRIVATE -Wno-missing-field-initializers)
