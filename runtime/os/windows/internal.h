/* What the files of this folder share. */
#ifndef FTRACE_WINDOWS_INTERNAL_H
#define FTRACE_WINDOWS_INTERNAL_H

#include <windows.h>

#include "os.h"

/* In bytes of UTF-8, and so enough in UTF-16 units too. */
#define PATH_LIMIT 4096

/* Each is false if the text does not fit. */
static inline bool to_utf8(const wchar_t *wide, char *text, size_t size)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL) != 0;
}

static inline bool to_utf16(const char *text, wchar_t *wide, size_t count)
{
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)count) != 0;
}

/* slots.c. False if the process has none left. */
bool slots_init(void);

/* images.c. A loaded program or DLL is an image. */
const IMAGE_NT_HEADERS *image_headers(HMODULE image);
/* With forward slashes, or "". The text lasts. */
const char *image_path(HMODULE image);
/* Registers the program, and the DLLs that started before the runtime was there. */
void images_register(void);

/* jumps.c. Leads the image's imports of longjmp and its like through the runtime. */
void jumps_interpose(HMODULE image);

#endif
