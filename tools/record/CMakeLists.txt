ftrace_tool_library(record ftrace_ingest ftrace_sample ftrace_tool_naming)
target_include_directories(ftrace_record PRIVATE
    ${PROJECT_SOURCE_DIR}/runtime/arch/${CMAKE_SYSTEM_PROCESSOR})

if(NOT WIN32)
    file(GLOB attaching CONFIGURE_DEPENDS attach/*.c)
    file(GLOB errand CONFIGURE_DEPENDS attach/${CMAKE_SYSTEM_PROCESSOR}/*.[cS])
    if(errand)
        list(FILTER attaching EXCLUDE REGEX "/no_errand\\.c$")
    endif()
    target_sources(ftrace_record PRIVATE ${attaching} ${errand})
endif()
