# This folder takes the place of arch/, of the sources of samples, and of what reads ELF.
file(GLOB parts CONFIGURE_DEPENDS *.c ../code/*.c ../jit/*_windows.c)
list(FILTER parts EXCLUDE REGEX ${other_system})
target_sources(ftrace_sample PRIVATE ${parts} ../source/source.c ../jit/jit.c)
target_link_libraries(ftrace_sample PUBLIC ntdll)
