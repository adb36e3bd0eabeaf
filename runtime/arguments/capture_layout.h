/* The offsets in struct capture that hooks use. capture.h checks them. */
#ifndef FTRACE_CAPTURE_LAYOUT_H
#define FTRACE_CAPTURE_LAYOUT_H

#define CAPTURE_MASK 8
#define CAPTURE_SIGN 16
#define CAPTURE_WORD 24
#define CAPTURE_LOW_HALF_NOTE 0x54 /* an empty NOTE_ARGUMENT */

#endif
