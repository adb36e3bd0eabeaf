file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX ${other_system})
set(runtime libftrace.so)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/(flags|top[a-z_]*)\\.c$")
    set(runtime x86_64-w64-mingw32/ftrace.dll)
    enable_language(RC)
    list(APPEND sources ftrace.rc)
endif()
add_executable(ftrace ${sources})
target_link_libraries(ftrace PRIVATE ftrace_present ftrace_ingest ftrace_export ftrace_view
    ftrace_record)
target_compile_definitions(ftrace PRIVATE FTRACE_LIB_SUBDIR="${FTRACE_LIB_SUBDIR}"
    FTRACE_RUNTIME="${runtime}")
# Rows of option and column tables leave their trailing zeros out.
target_compile_options(ftrace PRIVATE -Wno-missing-field-initializers)
set_target_properties(ftrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FTRACE_BIN_DIR})
install(TARGETS ftrace RUNTIME DESTINATION bin)
