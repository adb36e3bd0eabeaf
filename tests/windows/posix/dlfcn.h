/* What the cases use of dlopen(), on Windows. */
#include <windows.h>

#define RTLD_NOW 0
#define RTLD_LOCAL 0
#define dlopen(path, mode) ((void *)LoadLibraryA(path))
#define dlsym(library, name) ((void *)GetProcAddress(library, name))
#define dlclose(library) (!FreeLibrary(library))
#define dlerror() NULL
