/* Fills every register, passes the sites of an inlined function, and looks at them again. Pauses
 * and full chunks send some rounds through the runtime's C code and system calls. The argument
 * names the vector registers to fill: neon, sve or streaming. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 2000, PAUSE_EVERY = 100, LONGEST_VECTOR = 256 };

struct state {
    uint64_t general[32];
    uint8_t vectors[32 * LONGEST_VECTOR], predicates[17 * LONGEST_VECTOR / 8];
} __attribute__((aligned(16))) before, after, expected;

#define UP_TO_15 "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define FROM_18 "18,19,20,21,22,23,24,25,26,27,28"
#define ALL UP_TO_15 ",16,17," FROM_18 ",29,30,31"
#define EACH(numbers, text) ".irp n," numbers "\n" text "\n.endr\n"

#define GENERAL(move, state)                                           \
    ".arch armv8-a+sve\n"                                              \
    "adrp x16, " #state "\n"                                           \
    "add x16, x16, :lo12:" #state "\n"                                 \
    "add x17, x16, 8192\n"                                             \
    "add x17, x17, 256\n"                                              \
    ".irp n," UP_TO_15 "," FROM_18 "\n" move " x\\n, [x16, \\n * 8]\n" \
    ".endr\n"                                                          \
    "add x16, x16, 256\n"
#define NEON(move) EACH(ALL, move " q\\n, [x16, \\n * 16]")
#define SVE(move) \
    EACH(ALL, move " z\\n, [x16, \\n, mul vl]") EACH(UP_TO_15, move " p\\n, [x17, \\n, mul vl]")
#define LOAD_FFR "ptrue p0.b, vl5\n wrffr p0.b\n"
#define STORE_FFR "rdffr p0.b\n str p0, [x17, 16, mul vl]\n"
#define START_STREAMING ".inst 0xd503437f\n"
#define STOP_STREAMING ".inst 0xd503427f\n"

#define CLOBBERS                                                                                   \
    "memory", "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12",     \
        "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", \
        "x26", "x27", "x28", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15"

static inline __attribute__((always_inline)) void pass(void) {}

/* The first store shows what the registers hold when there is no site in between. */
#define ROUND(name, load, store)                                                    \
    static __attribute__((noinline)) void name(void)                                \
    {                                                                               \
        __asm__ volatile(GENERAL("ldr", before) load GENERAL("str", expected) store \
                         :                                                          \
                         :                                                          \
                         : CLOBBERS);                                               \
        __asm__ volatile(GENERAL("ldr", before) load : : : CLOBBERS);               \
        pass();                                                                     \
        __asm__ volatile(GENERAL("str", after) store : : : CLOBBERS);               \
    }

ROUND(neon, NEON("ldr"), NEON("str"))
ROUND(sve, LOAD_FFR SVE("ldr"), SVE("str") STORE_FFR)
ROUND(streaming, START_STREAMING SVE("ldr"), SVE("str") STOP_STREAMING)

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    for (size_t i = 0; i < sizeof before; i++)
        ((uint8_t *)&before)[i] = (uint8_t)(1 + i % 251);
    void (*round)(void) = strcmp(argv[1], "neon") == 0  ? neon
                          : strcmp(argv[1], "sve") == 0 ? sve
                                                        : streaming;
    for (int i = 0; i < ROUNDS; i++) {
        if (i % PAUSE_EVERY == 0)
            usleep(200);
        round();
        if (memcmp(&after, &expected, sizeof after) != 0)
            return 1;
    }
    return 0;
}
