ftrace_tool_library(analysis ftrace_base $<TARGET_NAME_IF_EXISTS:ftrace_trace> m)
