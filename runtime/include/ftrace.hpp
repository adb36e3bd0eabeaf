/* Call counts in C++ tests. Include it after GoogleTest's or Catch2's header, and the assertions of
 * ftrace.h fail as that framework's do. It needs C++11.
 *
 *     ftrace::Counter counter;
 *     load("a.json");
 *     EXPECT_LE(counter.calls("Parser::grow"), 3);
 */
#ifndef FTRACE_HPP
#define FTRACE_HPP

#if !defined(FTRACE_FAIL) && defined(ADD_FAILURE)
#define FTRACE_FAIL(message) ADD_FAILURE() << (message)
#elif !defined(FTRACE_FAIL) && defined(FAIL_CHECK)
#define FTRACE_FAIL(message) FAIL_CHECK(message)
#endif

#include <ftrace.h>
#include <ostream>
#include <stdexcept>
#include <string>

/* Nothing here shows in the counts that it reads. */
#define FTRACE_UNTRACED_ __attribute__((no_instrument_function))

namespace ftrace
{

/* A count, which is never an error code. A test's failure prints it with its callers. */
struct Calls {
    int64_t count;
    std::string callers;

    FTRACE_UNTRACED_ operator int64_t() const { return count; }
    FTRACE_UNTRACED_ friend std::ostream &operator<<(std::ostream &out, const Calls &calls)
    {
        out << calls.count;
        return calls.callers.empty() ? out : out << " [" << calls.callers << ']';
    }
};

/* Counts the calls of the whole process, and their callers, from zero and for as long as it lives.
 * Afterwards there are no counts to read. A newer counter takes over from an older one. */
class Counter
{
  public:
    FTRACE_UNTRACED_ Counter() : period(ftrace_count_begin_with_callers()) {}
    FTRACE_UNTRACED_ ~Counter() { ftrace_count_discard(period); }
    Counter(const Counter &) = delete;
    Counter &operator=(const Counter &) = delete;

    /* Starts from zero again. */
    FTRACE_UNTRACED_ void restart() { period = ftrace_count_begin_with_callers(); }
    /* Freezes the counts. */
    FTRACE_UNTRACED_ void stop() const
    {
        if (ftrace_count_period() == period)
            ftrace_count_end();
    }

    /* `name` is a function or "CALLER -> CALLEE". If its count is not known, this throws a
     * std::logic_error that says why; without exceptions, it prints that and aborts. */
    FTRACE_UNTRACED_ Calls calls(const std::string &name, const char *file = __builtin_FILE(),
                                 int line = __builtin_LINE()) const
    {
        if (ftrace_count_period() != period)
            refuse("a newer counter has taken over from this one.", file, line);
        const char *text = "";
        int64_t count = ftrace_calls_explained(name.c_str(), &text);
        if (count < 0)
            refuse(text, file, line);
        return {count, text};
    }

  private:
    FTRACE_UNTRACED_ static void refuse(const char *why, const char *file, int line)
    {
#if defined(__cpp_exceptions)
        throw std::logic_error(std::string(file) + ':' + std::to_string(line) + ": " + why);
#elif defined(FTRACE_DISABLE)
        (void)why, (void)file, (void)line, __builtin_abort();
#else
        ftrace_fail(why, file, line);
#endif
    }

    ftrace_period period;
};

} // namespace ftrace

#endif
