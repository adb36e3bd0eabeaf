/* Loads a library again and again, and calls it from itself and from a child. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void use(const char *path, int number)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*square)(int) = library ? (int (*)(int))dlsym(library, "square") : NULL;
    if (!square)
        exit(1);
    square(number);
    if (number == 3 && fork() == 0)
        exit(square(10) != 100);
    wait(NULL);
    dlclose(library);
}

int main(void)
{
    for (int number = 1; number <= 3; number++)
        use("./library.so", number);
}
