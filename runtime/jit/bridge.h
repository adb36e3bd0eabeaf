/* How these libraries reach the runtime. `ftrace record` preloads it; without it they do nothing.
 */
#ifndef FTRACE_JIT_BRIDGE_H
#define FTRACE_JIT_BRIDGE_H

#include <ftrace.h>

#ifdef _WIN32 /* where they import it */
#define BRIDGE_EXPORT __attribute__((dllexport))
#else
#pragma weak ftrace_code_load
#pragma weak ftrace_code_unload
#define BRIDGE_EXPORT __attribute__((visibility("default")))
#endif

#endif
