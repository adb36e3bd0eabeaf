# ftrace_instrument(TARGET... [OPTIONS KEY[=VALUE]...])
#
# Compiles each target's own sources with the plugin. A relative filter=FILE is relative to the
# current source folder.
function(ftrace_instrument)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" OPTIONS)
    if(NOT arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "ftrace_instrument() needs a target.")
    endif()
    get_target_property(flags ftrace::plugin INTERFACE_COMPILE_OPTIONS)
    foreach(option IN LISTS arg_OPTIONS)
        if(option MATCHES "^filter=(.+)")
            get_filename_component(path "${CMAKE_MATCH_1}" ABSOLUTE)
            set(option "filter=${path}")
        endif()
        string(REPLACE ">" "$<ANGLE-R>" option "${option}")
        list(APPEND flags "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fplugin-arg-ftrace-${option}>")
    endforeach()
    # Not by linking ftrace::plugin, which a static library would then have to export.
    foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
        target_compile_options(${target} PRIVATE ${flags})
        add_dependencies(${target} ftrace::plugin)
    endforeach()
endfunction()

# ftrace_add_check(NAME name COMMAND program [argument...]
#                  [EXPECT expectation...] [EXPECT_FILE file]
#                  [RECORD_OPTIONS option...] [WORKING_DIRECTORY folder])
#
# Adds the test `name`, which runs `ftrace check`, and its fixture `name.record`, which records the
# program into name.ftrace in the current binary folder. `program` may be a target.
function(ftrace_add_check)
    cmake_parse_arguments(PARSE_ARGV 0 arg
        "" "NAME;EXPECT_FILE;WORKING_DIRECTORY" "COMMAND;EXPECT;RECORD_OPTIONS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "ftrace_add_check() does not take: ${arg_UNPARSED_ARGUMENTS}")
    elseif(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND
           OR NOT (DEFINED arg_EXPECT OR DEFINED arg_EXPECT_FILE))
        message(FATAL_ERROR "ftrace_add_check() needs NAME, COMMAND, and EXPECT or EXPECT_FILE.")
    endif()

    if(DEFINED FTRACE_COMMAND AND NOT FTRACE_COMMAND)
        message(FATAL_ERROR "ftrace_add_check() runs the ftrace command. Turn FTRACE_COMMAND on.")
    endif()

    list(POP_FRONT arg_COMMAND program)
    if(TARGET "${program}")
        set(program "$<TARGET_FILE:${program}>")
    endif()
    if(DEFINED arg_EXPECT_FILE)
        get_filename_component(path "${arg_EXPECT_FILE}" ABSOLUTE)
        list(APPEND arg_EXPECT --expect "${path}")
    endif()
    if(NOT DEFINED arg_WORKING_DIRECTORY)
        set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()

    string(REPLACE "/" "%2F" file_name "${arg_NAME}")
    set(trace "${CMAKE_CURRENT_BINARY_DIR}/${file_name}.ftrace")
    add_test(NAME "${arg_NAME}.record" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
        COMMAND ftrace::ftrace record -o "${trace}" ${arg_RECORD_OPTIONS}
            -- "${program}" ${arg_COMMAND})
    add_test(NAME "${arg_NAME}" COMMAND ftrace::ftrace check "${trace}" ${arg_EXPECT})
    set_tests_properties("${arg_NAME}.record" PROPERTIES FIXTURES_SETUP "${trace}")
    set_tests_properties("${arg_NAME}" PROPERTIES FIXTURES_REQUIRED "${trace}")
endfunction()
