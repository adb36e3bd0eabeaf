ftrace_tool_library(analysis ftrace_trace m)
