# Run by CPack. The package depends on what the command links. CPack's own scan would also take in
# the runtimes for other architectures, and fail to find their C libraries.
set(scratch "${CPACK_FTRACE_BUILD}/packaging/depends")
file(WRITE "${scratch}/debian/control" "")
execute_process(COMMAND dpkg-shlibdeps -O "${CPACK_FTRACE_BUILD}/bin/ftrace"
    WORKING_DIRECTORY "${scratch}" OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_VARIABLE problem)
if(NOT found MATCHES "shlibs:Depends=(.+)")
    message(FATAL_ERROR "dpkg-shlibdeps, from the package dpkg-dev, is missing or failed. ${problem}")
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
