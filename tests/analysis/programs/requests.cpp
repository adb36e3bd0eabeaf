// Twenty requests of five steps, in two rounds that use the same addresses. Each step runs on a new
// thread. Request 7 has the longest step, and request 13 the most work.
#include <coroutine>
#include <ctime>
#include <thread>

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};

static void burn(long microseconds)
{
    for (clock_t end = clock() + microseconds; clock() < end;)
        continue;
}

static Task handle(int id)
{
    for (int step = 0; step < 5; step++) {
        co_await std::suspend_always{};
        burn(id == 13 ? 12000 : id == 7 && step == 0 ? 30000 : 10);
    }
}

int main()
{
    for (int first = 1; first < 20; first += 10) {
        Task tasks[10];
        for (int i = 0; i < 10; i++)
            tasks[i] = handle(first + i);
        for (int step = 0; step < 5; step++)
            std::thread([&] {
                for (Task task : tasks)
                    task.handle.resume();
            }).join();
        for (Task task : tasks)
            task.handle.destroy();
    }
}
