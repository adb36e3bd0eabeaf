/* A VM that joins copies of a handler's machine code into one instruction, as Gforth does. */
#include <string.h>
#include <sys/mman.h>

enum { STEP, STEP_END, HALT, LABELS, COPIES = 3 };

static inline long mix(long value)
{
    return value * 3 + 1;
}

/* With no program, it gives its labels. */
__attribute__((noinline)) static long engine(void *volatile *program, void **labels)
{
    static void *const all[LABELS] = {&&step, &&step_end, &&halt};
    long value = 1;
    if (!program)
        return memcpy(labels, all, sizeof all) == NULL;
    goto **program++;
step:
    __asm__ volatile("" : "+r"(value));
    value = mix(value);
    __asm__ volatile("" : "+r"(value));
step_end:
    __asm__ volatile("nop" : "+r"(value));
    goto **program++;
halt:
    return value;
}

int main(void)
{
    static long (*volatile run)(void *volatile *, void **) = engine;
    void *labels[LABELS];
    run(NULL, labels);
    size_t size = (size_t)((char *)labels[STEP_END] - (char *)labels[STEP]);
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < COPIES; i++)
        memcpy(code + i * size, labels[STEP], size);
    static const unsigned char jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    char *end = code + COPIES * size;
    memcpy(end, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(end + sizeof jump_through_next_word, &labels[STEP_END], sizeof *labels);
    return run((void *volatile[]){code, labels[HALT]}, NULL) != 40;
}
