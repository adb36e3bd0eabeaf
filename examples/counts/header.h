#ifndef HEADER_H
#define HEADER_H

/* The sum of the numbers in a message such as "3:10,20,30", whose header says how many follow. */
long message_sum(const char *message);

#endif
