/* Makes the calls that its standard input spells out, so that a test can drive the guest API.
 *
 *     +f -f       enter and exit the guest function f
 *     <f >f       suspend and resume it; <f:1 and >f:1 give the call an address
 *     s1 r1       save and restore mark 1; mark 0 is never saved
 *     @1          switch to fiber 1; fiber 0 is the thread's own
 *     a( b( )     call the native function a or b, and return
 *     t( )        run on a new thread, and wait for it
 *     j( ! )      setjmp in the native function j, and longjmp to it
 *     [ ]         start and stop recording
 *     { } ?f      begin and end counting, and print ftrace_calls("f")
 */
#include <ftrace.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNTRACED __attribute__((no_instrument_function))

static void *run(void *unused);
static jmp_buf landing;

static void a(void)
{
    run(NULL);
}

static void b(void)
{
    run(NULL);
}

static void j(void)
{
    if (!setjmp(landing))
        run(NULL);
}

UNTRACED static void yield(char *word)
{
    char *colon = strchr(word, ':');
    if (colon)
        *colon = 0;
    ftrace_function function = ftrace_define(word + 1, "guest.src", 7);
    if (colon)
        (*word == '<' ? ftrace_suspend_call : ftrace_resume_call)(function,
                                                                  (void *)atol(colon + 1));
    else
        (*word == '<' ? ftrace_suspend : ftrace_resume)(function);
}

UNTRACED static void *run(void *unused)
{
    static ftrace_mark marks[1 << 16];
    char word[64];
    while (scanf("%63s", word) == 1 && *word != ')') {
        long number = atol(word + 1);
        pthread_t thread;
        switch (*word) {
        case '+':
            ftrace_enter(ftrace_define(word + 1, "guest.src", 7));
            break;
        case '-':
            ftrace_exit(ftrace_define(word + 1, "guest.src", 7));
            break;
        case '<':
        case '>':
            yield(word);
            break;
        case 's':
            marks[number] = ftrace_save();
            break;
        case 'r':
            ftrace_restore(marks[number]);
            break;
        case '@':
            ftrace_switch((void *)(number * 16));
            break;
        case 'a':
            a();
            break;
        case 'b':
            b();
            break;
        case 'j':
            j();
            break;
        case '!':
            longjmp(landing, 1);
        case '[':
            ftrace_start();
            break;
        case ']':
            ftrace_stop();
            break;
        case '{':
            ftrace_count_begin();
            break;
        case '}':
            ftrace_count_end();
            break;
        case '?':
            printf("%lld\n", (long long)ftrace_calls(word + 1));
            break;
        case 't':
            pthread_create(&thread, NULL, run, NULL);
            pthread_join(thread, NULL);
            break;
        default:
            abort();
        }
    }
    return unused;
}

UNTRACED int main(void)
{
    run(NULL);
}
