static inline void leaf(void) {}

static inline void pause_briefly(int steps)
{
    for (volatile int i = 0; i < steps; i++)
        continue;
    leaf();
}
