# The Lua module is built here. The other examples are built as docs/vms.md says.
find_path(FTRACE_LUA_INCLUDE_DIR lua.h PATHS /usr/include/lua5.4 /usr/local/include/lua5.4
    NO_DEFAULT_PATH DOC "The folder with Lua 5.4's lua.h")
if(FTRACE_LUA_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
    add_library(ftrace_lua MODULE
        lua/functions.c lua/module.c lua/profiler.c lua/shadow.c lua/source.c lua/table.c)
    target_include_directories(ftrace_lua PRIVATE ${FTRACE_INCLUDE_DIR})
    target_include_directories(ftrace_lua SYSTEM PRIVATE ${FTRACE_LUA_INCLUDE_DIR})
    target_link_libraries(ftrace_lua PRIVATE ftrace_runtime)
    set_target_properties(ftrace_lua PROPERTIES PREFIX "" OUTPUT_NAME ftrace
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lua/5.4
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../../../${FTRACE_LIB_SUBDIR}")
    install(TARGETS ftrace_lua LIBRARY DESTINATION lib/lua/5.4)
else()
    message(STATUS "ftrace: no Lua module, which needs Lua 5.4's headers (liblua5.4-dev)")
endif()

install(DIRECTORY jit lua ocaml sbcl DESTINATION share/ftrace/examples USE_SOURCE_PERMISSIONS)
