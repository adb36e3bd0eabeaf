install(DIRECTORY jit sbcl DESTINATION share/ftrace/examples USE_SOURCE_PERMISSIONS)
