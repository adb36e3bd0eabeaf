file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(ftrace ${sources})
target_link_libraries(ftrace PRIVATE ftrace_analysis ftrace_export ftrace_record ftrace_view)
target_compile_definitions(ftrace PRIVATE FTRACE_LIB_SUBDIR="${FTRACE_LIB_SUBDIR}")
# Rows of option and column tables leave their trailing zeros out.
target_compile_options(ftrace PRIVATE -Wno-missing-field-initializers)
set_target_properties(ftrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FTRACE_BIN_DIR})
install(TARGETS ftrace RUNTIME DESTINATION bin)
