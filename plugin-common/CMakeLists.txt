find_library(FTRACE_LIBIBERTY NAMES iberty_pic iberty REQUIRED)
find_path(FTRACE_LIBIBERTY_INCLUDE demangle.h PATH_SUFFIXES libiberty REQUIRED)

file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(ftrace_plugin_common STATIC
    assembly.c chains.c filter.c function.c options.c paths.c text.c values.c ${targets})
set_target_properties(ftrace_plugin_common PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(ftrace_plugin_common
    PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(ftrace_plugin_common SYSTEM PRIVATE ${FTRACE_LIBIBERTY_INCLUDE})
target_compile_definitions(ftrace_plugin_common PRIVATE HAVE_DECL_BASENAME=1)
target_link_libraries(ftrace_plugin_common PRIVATE ftrace_naming ${FTRACE_LIBIBERTY})
# GCC exports its own libiberty, of another version.
target_link_options(ftrace_plugin_common INTERFACE LINKER:--exclude-libs,ALL)

add_library(ftrace_loader MODULE loader.c)
set_target_properties(ftrace_loader PROPERTIES
    OUTPUT_NAME ftrace PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${FTRACE_LIB_DIR})
target_link_libraries(ftrace_loader PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS ftrace_loader LIBRARY DESTINATION ${FTRACE_LIB_SUBDIR})

# Each back end's folder adds its targets to this property.
function(ftrace_require_a_back_end)
    get_property(back_ends GLOBAL PROPERTY FTRACE_BACK_ENDS)
    if(NOT back_ends)
        message(FATAL_ERROR "No compiler has the headers that a back end needs. "
            "On Debian, install gcc-12-plugin-dev, or libclang-19-dev and llvm-19-dev.")
    endif()
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL ftrace_require_a_back_end)
