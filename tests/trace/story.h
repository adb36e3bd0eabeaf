/* Writes a trace of one thread from a story, through the calls that the recorder uses.
 *
 * A story is words with spaces between them. A function is a letter: native if it is a capital,
 * untraced if it is small, and a digit is a guest function. A tick is a nanosecond.
 *
 *   100      that many microseconds pass       z100      likewise, off the processor
 *   +A       A is called                       -         the top frame returns
 *   =A       A is called and returns at once   |         the block ends
 *   vA, .A   A is demoted; likewise, and it calls nothing. Its open frames close
 *   ^A       A is timed again                  xA        A returns, beneath other frames
 *   #A7      7 calls of A were counted since the last such word
 *   @AbC:9   100 microseconds pass, and a sample for them finds that stack, at line 9
 *   !AbC     the sample alone, with no time; in either, ~ before the stack says that it is cut,
 *            and * that it called the runtime, where the sample fell */
#ifndef STORY_H
#define STORY_H

#include "trace/trace.h"

/* Writes it, and opens it. `ring_bytes` is 0 for no ring. */
struct trace *story_open(const char *path, const char *story, uint64_t ring_bytes);
/* The function's index in any such trace. */
uint32_t story_function(char letter);

#endif
