ftrace_tool_library(view ftrace_analysis ZLIB::ZLIB)
if(NOT WIN32)
    pkg_check_modules(EVENT REQUIRED IMPORTED_TARGET libevent_extra libevent_core)
    target_link_libraries(ftrace_view PRIVATE PkgConfig::EVENT)
endif()

file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.c
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=page.c
        -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${page_files} VERBATIM)
target_sources(ftrace_view PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.c)
