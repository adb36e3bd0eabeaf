/* Fills every register, makes calls that the compiler inlines to bare sites, and compares. There
 * are enough to pass through the slow paths: the thread's first event, chunk switches and a long
 * gap. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* As FXSAVE lays out the x87 and SSE registers, and then the rest. */
struct state {
    unsigned char legacy[512], upper_halves[16][16];
    unsigned long integers[15];
} __attribute__((aligned(64)));

struct state before, after;

#define EACH_INTEGER "rax,rbx,rcx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14,r15"
#define EACH_VECTOR "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"

static inline __attribute__((always_inline)) void site(void) {}

/* Nothing between the two statements but sites, so the compiler has no use for any register. */
__attribute__((noinline, no_instrument_function)) static void pass_sites(void)
{
    __asm__ volatile(".irp r," EACH_INTEGER "\n push %%\\r\n .endr\n"
                     "fxrstor before(%%rip)\n"
                     ".irp n," EACH_VECTOR "\n"
                     "vinsertf128 $1, before+512+16*\\n(%%rip), %%ymm\\n, %%ymm\\n\n .endr\n"
                     ".set at, 768\n .irp r," EACH_INTEGER "\n"
                     "mov before+at(%%rip), %%\\r\n .set at, at+8\n .endr"
                     :
                     :
                     : "memory");
    site();
    __asm__ volatile(".set at, 768\n .irp r," EACH_INTEGER "\n"
                     "mov %%\\r, after+at(%%rip)\n .set at, at+8\n .endr\n"
                     "fxsave after(%%rip)\n fninit\n"
                     ".irp n," EACH_VECTOR "\n"
                     "vextractf128 $1, %%ymm\\n, after+512+16*\\n(%%rip)\n .endr\n"
                     ".irp r,r15,r14,r13,r12,r11,r10,r9,r8,rbp,rdi,rsi,rdx,rcx,rbx,rax\n"
                     "pop %%\\r\n .endr\n vzeroupper"
                     :
                     :
                     : "memory");
}

__attribute__((no_instrument_function)) static void *check(void *failures)
{
    enum { X87_VALUES = 32, XMM = 160, XMM_END = 416 };
    __asm__ volatile(".rept 8\n fldpi\n .endr\n fxsave %0\n fninit" : "=m"(before.legacy));
    for (size_t i = XMM; i < sizeof before; i++)
        if (i < XMM_END || i >= sizeof before.legacy)
            ((unsigned char *)&before)[i] = (unsigned char)(i * 37 + 1);
    for (int i = 0; i < 50000; i++) {
        if (i == 100)
            usleep(1000);
        pass_sites();
        *(int *)failures += memcmp(before.legacy, after.legacy, 5) != 0 ||
                            memcmp(before.legacy + X87_VALUES, after.legacy + X87_VALUES,
                                   XMM_END - X87_VALUES) != 0 ||
                            memcmp(before.upper_halves, after.upper_halves, 256) != 0 ||
                            memcmp(before.integers, after.integers, sizeof before.integers) != 0;
    }
    return 0;
}

int main(void)
{
    int failures = 0;
    pthread_t thread;
    pthread_create(&thread, 0, check, &failures);
    pthread_join(thread, 0);
    return failures != 0;
}
