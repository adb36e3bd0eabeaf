find_package(Python3 3.9 COMPONENTS Interpreter)
find_library(FTRACE_CMOCKA cmocka)
if(NOT Python3_FOUND OR NOT FTRACE_CMOCKA)
    message(STATUS "Leaving out the tests, which need Python and cmocka. tests/run installs them.")
    return()
endif()

# What runs again under the sanitizers: cheap tests that between them reach every command.
string(JOIN "|" sanitized analysis.views analysis.times analysis.guests cli.check cli.diff
    cli.terminal export.profiles guest.api record.modes runtime.regions runtime.random_programs
    runtime.recordings runtime.in_line runtime.stacks record.budget record.endings record.rights
    trace.formats attach.window clusters.ranks values.readers top.stream)
# The longest start first, so that none is left to run alone at the end.
string(JOIN "|" long_running "\\.cases$" ^realbuilds ^packaging ^fuzz ^view runtime.vms)
string(JOIN "|" only_in_full aarch64.system attach.server
    guest.cpython realbuilds.suites toolchains.matrix)

# Each tests/AREA/test_NAME.py is the test AREA.NAME. A folder's CMakeLists.txt adds tests in C.
# One that skips any part of itself shows as skipped.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script ${scripts})
    string(REGEX REPLACE "^(.*)/test_(.*)\\.py$" "\\1.\\2" name ${script})
    if(name MATCHES "^(${only_in_full})$" AND NOT "$ENV{FTRACE_FULL}" STREQUAL 1)
        continue()
    endif()
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m support ${script}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT FTRACE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900 SKIP_RETURN_CODE 77)
    if(name MATCHES "^(${sanitized})$")
        set_tests_properties(${name} PROPERTIES LABELS sanitize)
    endif()
    if(name MATCHES "${long_running}")
        set_tests_properties(${name} PROPERTIES COST 100 TIMEOUT 1800)
    endif()
    if(name MATCHES "^(${only_in_full})$")
        set_tests_properties(${name} PROPERTIES COST 200 TIMEOUT 5400)
    endif()
endforeach()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
