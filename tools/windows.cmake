# The libraries of ftrace.exe, under the names that pkg-config gives them elsewhere. It needs no DLL
# but zstd's and the Visual C++ runtime that this has, which are copied beside it.
add_compile_definitions(_FILE_OFFSET_BITS=64 __USE_MINGW_ANSI_STDIO=1 WIN32_LEAN_AND_MEAN NOGDI)
# Formats go to MinGW's printf, and GCC would check them against Microsoft's.
add_compile_options("-Dformat(style,...)=format(gnu_printf,__VA_ARGS__)")
add_link_options(-static)
link_libraries(winmm)
find_library(ZLIB_LIBRARY libz.a REQUIRED)

find_path(FTRACE_ZSTD_INCLUDE zstd.h)
find_file(FTRACE_ZSTD_DLL NAMES zstd.dll libzstd.dll PATH_SUFFIXES bin)
find_file(FTRACE_VC_DLL vcruntime140.dll PATH_SUFFIXES bin)
if(NOT FTRACE_ZSTD_INCLUDE OR NOT FTRACE_ZSTD_DLL OR NOT FTRACE_VC_DLL)
    message(FATAL_ERROR "ftrace.exe needs zstd for Windows. Set CMAKE_PREFIX_PATH to a folder with "
        "include/zstd.h, bin/zstd.dll and bin/vcruntime140.dll, as docs/windows.md shows.")
endif()
add_library(PkgConfig::ZSTD INTERFACE IMPORTED)
target_include_directories(PkgConfig::ZSTD INTERFACE ${FTRACE_ZSTD_INCLUDE})
target_link_libraries(PkgConfig::ZSTD INTERFACE ${FTRACE_ZSTD_DLL})
file(COPY ${FTRACE_ZSTD_DLL} ${FTRACE_VC_DLL} DESTINATION ${FTRACE_BIN_DIR})
install(FILES ${FTRACE_ZSTD_DLL} ${FTRACE_VC_DLL} DESTINATION bin)

# xxHash is whole in its header, and dwarf.h has only numbers, so the build machine's serve. The
# headers beside those would not.
find_file(FTRACE_XXHASH_HEADER xxhash.h PATHS /usr/include CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
find_file(FTRACE_DWARF_HEADER dwarf.h PATHS /usr/include CMAKE_FIND_ROOT_PATH_BOTH REQUIRED)
file(COPY ${FTRACE_XXHASH_HEADER} ${FTRACE_DWARF_HEADER} DESTINATION borrowed)
include_directories(${CMAKE_CURRENT_BINARY_DIR}/borrowed)
add_compile_definitions(XXH_INLINE_ALL)
add_library(PkgConfig::XXHASH INTERFACE IMPORTED)
