/* Four threads at once take turns with eight fibers. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <ucontext.h>

enum { FIBERS = 8, CARRIERS = 4, STEPS = 1000 };

static struct task {
    ucontext_t context, *carrier;
    atomic_int is_taken;
    int is_done, leaves;
    char stack[128 * 1024];
} tasks[FIBERS];
static atomic_int done, parks;

static void leaf(struct task *task)
{
    task->leaves++;
}
static void parked(void)
{
    parks++;
}

static void step(struct task *task)
{
    swapcontext(&task->context, task->carrier);
    leaf(task);
}

static void fiber(int index)
{
    struct task *task = &tasks[index];
    for (int i = 0; i < STEPS; i++)
        step(task);
    task->is_done = 1;
    done++;
    setcontext(task->carrier);
}

static void *carrier(void *unused)
{
    ucontext_t here;
    for (volatile unsigned turn = 0; done < FIBERS; turn++) {
        struct task *task = &tasks[turn % FIBERS];
        if (atomic_exchange(&task->is_taken, 1)) {
            sched_yield();
            continue;
        }
        task->carrier = &here;
        swapcontext(&here, &task->context);
        parked();
        task->is_taken = task->is_done;
    }
    return unused;
}

int main(void)
{
    for (volatile int i = 0; i < FIBERS; i++) {
        getcontext(&tasks[i].context);
        tasks[i].context.uc_stack =
            (stack_t){.ss_sp = tasks[i].stack, .ss_size = sizeof tasks->stack};
        makecontext(&tasks[i].context, (void (*)(void))fiber, 1, i);
    }
    pthread_t threads[CARRIERS];
    for (int i = 0; i < CARRIERS; i++)
        pthread_create(&threads[i], 0, carrier, 0);
    for (int i = 0; i < CARRIERS; i++)
        pthread_join(threads[i], 0);
    return parks != FIBERS * (STEPS + 1);
}
