/* The other spellings of setjmp() and longjmp(), on Windows. */
#include_next <setjmp.h>

#define sigjmp_buf jmp_buf
#define sigsetjmp(buffer, saves_mask) setjmp(buffer)
#define siglongjmp longjmp
#define _longjmp longjmp
#undef setjmp
#define setjmp(buffer) (_setjmp)(buffer, __builtin_frame_address(0))
#define _setjmp(buffer) setjmp(buffer)
