/* Finds the other parts of an install, or of a build tree, from where this program really is. */
#ifndef FTRACE_CLI_LAYOUT_H
#define FTRACE_CLI_LAYOUT_H

/* The full path of `name` in the folder `folder` of the install. Exits if it is not there.
 * The caller frees it. */
char *layout_find(const char *folder, const char *name);

#endif
