file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX ${other_system})
if(WIN32) # which only reads traces
    list(FILTER sources EXCLUDE REGEX "/(flags|layout|profile|record|recording)\\.c$")
    list(FILTER sources EXCLUDE REGEX "/top[a-z_]*\\.c$")
    enable_language(RC)
    list(APPEND sources ftrace.rc)
endif()
add_executable(ftrace ${sources})
target_link_libraries(ftrace PRIVATE ftrace_present ftrace_ingest ftrace_export ftrace_view
    $<TARGET_NAME_IF_EXISTS:ftrace_record>)
target_compile_definitions(ftrace PRIVATE FTRACE_LIB_SUBDIR="${FTRACE_LIB_SUBDIR}")
# Rows of option and column tables leave their trailing zeros out.
target_compile_options(ftrace PRIVATE -Wno-missing-field-initializers)
set_target_properties(ftrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FTRACE_BIN_DIR})
install(TARGETS ftrace RUNTIME DESTINATION bin)
