# Defines the ftrace:: targets for `prefix`: an install, or a build tree, which has the same layout.
function(_ftrace_import_targets prefix)
    get_filename_component(prefix "${prefix}" REALPATH)
    set(lib "${prefix}/lib/ftrace")

    add_executable(ftrace::ftrace IMPORTED GLOBAL)
    set_target_properties(ftrace::ftrace PROPERTIES IMPORTED_LOCATION "${prefix}/bin/ftrace")

    add_library(ftrace::plugin INTERFACE IMPORTED GLOBAL)
    target_compile_options(ftrace::plugin INTERFACE
        "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fplugin=${lib}/ftrace.so>")

    # Sites refer to the runtime only weakly, which --as-needed does not count as a need.
    add_library(ftrace::api INTERFACE IMPORTED GLOBAL)
    target_include_directories(ftrace::api INTERFACE "${prefix}/include")
    target_link_directories(ftrace::api INTERFACE "${lib}")
    target_link_libraries(ftrace::api INTERFACE
        -Wl,--push-state,--no-as-needed,-lftrace,--pop-state)

    file(STRINGS "${lib}/static.flags" static_flags)
    add_library(ftrace::api_static INTERFACE IMPORTED GLOBAL)
    target_include_directories(ftrace::api_static INTERFACE "${prefix}/include")
    target_link_libraries(ftrace::api_static INTERFACE ${static_flags} "${lib}/libftrace.a")
endfunction()
