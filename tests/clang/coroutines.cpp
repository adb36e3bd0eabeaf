// Tasks that hand over to each other, decline to suspend, throw, and are destroyed half way.
#include <coroutine>

extern "C" void step() {}
extern "C" void caught() {}
extern "C" void after() {}

struct Task {
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;
    struct Return {
        bool await_ready() noexcept { return false; }
        std::coroutine_handle<> await_suspend(Handle self) noexcept
        {
            return self.promise().parent;
        }
        void await_resume() noexcept {}
    };
    struct promise_type {
        std::coroutine_handle<> parent = std::noop_coroutine();
        Task get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        Return final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    bool await_ready() { return false; }
    Handle await_suspend(std::coroutine_handle<> parent)
    {
        handle.promise().parent = parent;
        return handle;
    }
    void await_resume() { handle.destroy(); }
    Handle handle;
};

struct Decline {
    bool await_ready() { return false; }
    bool await_suspend(std::coroutine_handle<>) { return false; }
    void await_resume() {}
};

Task child()
{
    co_await Decline{};
    step();
}

Task parent()
{
    for (int i = 0; i < 100; i++) {
        co_await child();
        step();
    }
}

Task thrower()
{
    co_await std::suspend_always{};
    throw 1;
}

int main()
{
    Task task = parent();
    task.handle.resume();
    after();
    task.handle.destroy();

    task = thrower();
    task.handle.resume();
    task.handle.destroy();
    after();

    task = thrower();
    task.handle.resume();
    try {
        task.handle.resume();
    } catch (int) {
        caught();
    }
    task.handle.destroy();
    after();
}
