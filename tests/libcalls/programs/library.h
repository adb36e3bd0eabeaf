/* A library that is built without the plugin. */
#ifndef LIBRARY_H
#define LIBRARY_H

#ifdef __cplusplus
extern "C" {
#endif

struct big {
    long words[300];
};
typedef int unary(int);

int twice(int value);
int thrice(int value);
unary *address_of_twice(void);
/* Calls twice() by its own binding. */
int twice_inside(int value);
/* An ifunc. */
int picked(int value);
/* Returns 1 as edition@FIRST, and 2 by default. */
int edition(void);
double sum_of_pairs(int count, ...);
struct big reversed(struct big big, long double scale);
int each(int count, unary *visit);

#ifdef __cplusplus
}
#endif

#endif
