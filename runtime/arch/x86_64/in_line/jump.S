/* Each stand-in tells stand_ins.c, and then jumps to the real function. */
#include "asm.h"
#include "stand_in_asm.h"
#include "stand_ins.h"

DISPATCHER stand_in, stand_in_called

    .set which, 0
#define X(name) STAND_IN name, stand_in;
IN_LINE_STAND_INS(X)
