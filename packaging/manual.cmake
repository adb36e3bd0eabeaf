# Writes ftrace.1 from the command's own help. Run with -DFTRACE=PROGRAM -DVERSION=NUMBER.

function(read_help result)
    execute_process(COMMAND ${FTRACE} ${ARGN} --help
        OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(to_roff result text)
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "'" "\\(aq" text "${text}")
    string(REPLACE "`" "\\(ga" text "${text}")
    string(REPLACE "\n." "\n\\&." text "${text}")
    string(REGEX REPLACE "^Usage: ([^\n]*)" "\\\\fB\\1\\\\fR" text "${text}")
    # An option is followed by two spaces or a deeply indented line, and then by its description.
    string(REGEX REPLACE "\n            +" "  " text "${text}")
    string(REGEX REPLACE "\n +(-[^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&"
        text "${text}")
    string(REGEX REPLACE "([^ \n])  " "\\1 " text "${text}")
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCH "\nCommands:(\n  [^\n]*)+" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" names "${listing}")
foreach(name ${names})
    string(STRIP ${name} name)
    read_help(help ${name})
    to_roff(section "${help}")
    string(APPEND COMMANDS ".SS ${name}\n${section}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/ftrace.1.in ftrace.1 @ONLY)
file(TOUCH ftrace.1)
