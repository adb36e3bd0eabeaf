/* Strings that cannot be read, or not to their end. It prints errno, which must stay as it was. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) static const char *pass(const char *text)
{
    __asm__ volatile("" : "+r"(text));
    return text;
}

int main(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = pages + 2 * page, *gone = guard + page;
    /* A page past the end of its file raises SIGBUS. */
    const char *past_end = mmap(NULL, page, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
    memset(pages, 'x', 2 * page);
    memcpy(pages + page - 3, "across", sizeof "across");
    pages[256] = pages[257 + 257] = '\0';
    mprotect(guard, page, PROT_NONE);
    munmap(gone, page);

    errno = EDOM;
    pass((const char *)1);
    pass((const char *)UINTPTR_MAX);
    pass(guard);
    pass(gone);
    pass(past_end);
    pass(guard - 3);
    pass(pages + page - 3);
    pass(pages);
    pass(pages + 257);
    guard[-1] = '\0';
    pass(guard - 3);
    pass(guard - 1);
    printf("%d\n", errno == EDOM);
}
