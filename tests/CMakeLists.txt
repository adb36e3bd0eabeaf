find_package(Python3 3.9 COMPONENTS Interpreter)
find_library(FTRACE_CMOCKA cmocka)
if(NOT Python3_FOUND OR NOT FTRACE_CMOCKA)
    message(STATUS "Leaving out the tests, which need Python and cmocka. tests/run installs them.")
    return()
endif()

# Each tests/AREA/test_NAME.py is the test AREA.NAME. A folder's CMakeLists.txt adds tests in C.
# One that skips any part of itself shows as skipped.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script ${scripts})
    string(REGEX REPLACE "^(.*)/test_(.*)\\.py$" "\\1.\\2" name ${script})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m support ${script}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT FTRACE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900 SKIP_RETURN_CODE 77)
endforeach()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
