include(CMakePackageConfigHelpers)
write_basic_package_version_file(ftraceConfigVersion.cmake COMPATIBILITY SameMajorVersion)
file(GLOB modules ${PROJECT_SOURCE_DIR}/cmake/ftrace*.cmake)
install(FILES ${modules} ${CMAKE_CURRENT_BINARY_DIR}/ftraceConfigVersion.cmake
    DESTINATION lib/cmake/ftrace)

file(STRINGS ${FTRACE_LIB_DIR}/static.flags static_flags)
configure_file(ftrace.pc.in ftrace.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ftrace.pc DESTINATION lib/pkgconfig)

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ftrace)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/ftrace RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/ftrace)

# Where PREFIX/lib is on the dynamic loader's path, this lets -fplugin=ftrace.so work as it stands.
file(CREATE_LINK ftrace/ftrace.so ${PROJECT_BINARY_DIR}/lib/ftrace.so SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/lib/ftrace.so DESTINATION lib)

# Meson takes any flag that ends in .so for a library, and adds linker flags that Clang warns of.
file(CREATE_LINK ftrace.so ${FTRACE_LIB_DIR}/ftrace.dso SYMBOLIC)
install(FILES ${FTRACE_LIB_DIR}/ftrace.dso DESTINATION ${FTRACE_LIB_SUBDIR})

if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ftrace.1
        COMMAND ${CMAKE_COMMAND} -DFTRACE=$<TARGET_FILE:ftrace> -DVERSION=${PROJECT_VERSION}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
        DEPENDS ftrace manual.cmake ftrace.1.in VERBATIM)
    add_custom_target(ftrace_manual ALL DEPENDS ftrace.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ftrace.1 DESTINATION share/man/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ftrace authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Records every call of a program built with -fplugin=ftrace.so by GCC or Clang.")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | clang")
set(CPACK_FTRACE_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/depends.cmake)
include(CPack)
