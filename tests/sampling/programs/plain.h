/* Work for a library that is built without the plugin. */

/* Each spends about this much of the thread's CPU time in its own code. */
void plain_apple(int milliseconds);
void plain_melon(int milliseconds);
/* Takes well under a microsecond. */
unsigned plain_brief(unsigned seed);

#define SPIN(steps)                                       \
    for (volatile int step = 0; step < (steps); step++) { \
    }

#define SPIN_FOR(milliseconds)                                                \
    for (double end = plain_cpu_ms() + (milliseconds); plain_cpu_ms() < end;) \
    SPIN(100000)

double plain_cpu_ms(void);
