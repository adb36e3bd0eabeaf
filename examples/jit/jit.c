/* A tiny x86-64 JIT whose code calls ftrace_enter() and ftrace_exit().
 *
 *     cc -O2 $(ftrace flags) $(ftrace flags --cflags) jit.c $(ftrace flags --libs) -o jit
 *     ftrace record -- ./jit 'fib if < n 2 n + fib - n 1 fib - n 2' 'main print fib 20'
 *
 * Each argument is a function of one number, `n`: its name, then an expression in prefix form. The
 * last one is run. */
#include <ctype.h>
#include <ftrace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CODE_SIZE = 1 << 20, FUNCTION_LIMIT = 256 };

static struct function {
    const char *name;
    unsigned char *code;
} functions[FUNCTION_LIMIT];
static int function_count;
static unsigned char *code, *cursor;

static _Noreturn void fail(const char *problem, const char *word)
{
    fprintf(stderr, "jit: %s%s\n", problem, word);
    exit(2);
}

static long print(long n)
{
    printf("%ld\n", n);
    return n;
}

static void emit(const void *bytes, size_t size)
{
    if (cursor + size > code + CODE_SIZE)
        fail("the program is too long", "");
    memcpy(cursor, bytes, size);
    cursor += size;
}

#define EMIT(bytes) emit(bytes, sizeof(bytes) - 1)

static void emit_number(int64_t number)
{
    EMIT("\x48\xb8"); /* mov rax, number */
    emit(&number, 8);
}

static void emit_call(uintptr_t target)
{
    emit_number((int64_t)target);
    EMIT("\xff\xd0"); /* call rax */
}

/* The hooks are ordinary C functions: the argument goes in edi, on a stack aligned to 16 bytes. */
static void emit_hook(void (*hook)(ftrace_function), ftrace_function function)
{
    EMIT("\xbf"); /* mov edi, function */
    emit(&function, 4);
    emit_call((uintptr_t)hook);
}

static unsigned char *emit_distance(void)
{
    EMIT("\0\0\0\0");
    return cursor;
}

static void land(unsigned char *jump_end)
{
    int32_t distance = (int32_t)(cursor - jump_end);
    memcpy(jump_end - 4, &distance, 4);
}

static uintptr_t find(const char *name)
{
    for (int i = 0; i < function_count; i++)
        if (strcmp(functions[i].name, name) == 0)
            return (uintptr_t)functions[i].code;
    if (strcmp(name, "print") != 0)
        fail("no such function: ", name);
    return (uintptr_t)print;
}

/* Leaves the value in rax. `n` is in rbx. */
static void compile_expression(void)
{
    const char *word = strtok(NULL, " ");
    if (!word)
        fail("an expression ends too soon", "");
    if (isdigit((unsigned char)*word)) {
        emit_number(atol(word));
    } else if (strcmp(word, "n") == 0) {
        EMIT("\x48\x89\xd8"); /* mov rax, rbx */
    } else if (strcmp(word, "if") == 0) {
        compile_expression();
        EMIT("\x48\x85\xc0\x0f\x84"); /* test rax, rax; jz */
        unsigned char *to_else = emit_distance();
        compile_expression();
        EMIT("\xe9"); /* jmp */
        unsigned char *to_end = emit_distance();
        land(to_else);
        compile_expression();
        land(to_end);
    } else if (!word[1] && strchr("+-<", *word)) {
        compile_expression();
        EMIT("\x50\x50"); /* push rax, twice to stay aligned */
        compile_expression();
        EMIT("\x48\x89\xc1\x58\x58"); /* mov rcx, rax; pop rax, twice */
        if (*word == '+')
            EMIT("\x48\x01\xc8"); /* add rax, rcx */
        else
            EMIT("\x48\x29\xc8"); /* sub rax, rcx */
        if (*word == '<')
            EMIT("\x0f\x9c\xc0\x0f\xb6\xc0"); /* setl al; movzx eax, al */
    } else {
        compile_expression();
        EMIT("\x48\x89\xc7"); /* mov rdi, rax */
        emit_call(find(word));
    }
}

static void compile_function(char *text, int line)
{
    const char *name = strtok(text, " ");
    if (!name)
        fail("a function needs a name", "");
    unsigned char *start = cursor;
    functions[function_count++] = (struct function){name, start};
    ftrace_function function = ftrace_define(name, "arguments", line);
    EMIT("\x53\x48\x89\xfb"); /* push rbx; mov rbx, rdi */
    emit_hook(ftrace_enter, function);
    compile_expression();
    EMIT("\x48\x89\xc3"); /* mov rbx, rax */
    emit_hook(ftrace_exit, function);
    EMIT("\x48\x89\xd8\x5b\xc3"); /* mov rax, rbx; pop rbx; ret */
    if (strtok(NULL, " "))
        fail("words are left over in ", name);
    ftrace_code_load(name, start, (size_t)(cursor - start));
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > FUNCTION_LIMIT)
        fail("usage: jit 'NAME EXPRESSION'...", "");
    code = cursor =
        mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        fail("out of memory", "");
    for (int i = 1; i < argc; i++)
        compile_function(argv[i], i);
    if (mprotect(code, CODE_SIZE, PROT_READ | PROT_EXEC) != 0)
        fail("cannot make the code executable", "");
    ((long (*)(long))functions[function_count - 1].code)(0);
}
