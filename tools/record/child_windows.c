/* The command runs in a job, which counts its descendants. */
#include "record/child.h"

#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/crash_windows.h"
#include "runtime/session_layout.h"

/* A recorder has one command. */
static struct {
    HANDLE job;
    PROCESS_INFORMATION started;
    DWORD failure, exit_code;
    ULONGLONG polled_ms;
    _Atomic unsigned ends;
} command;

/* The console has told the program too. */
static BOOL WINAPI on_console_event(DWORD event)
{
    command.ends++;
    /* A closing console ends us once this returns. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

/* A module looks for ftrace.dll only if FTRACE_OUTPUT is set. The runtime takes NUL for no file. */
static void set_environment(const char *runtime, const char *session)
{
    int folder = (int)(text_base_name(runtime) - runtime - 1);
    const char *old = getenv("PATH");
    char *path = memory_format("%.*s;%s", folder, runtime, old ? old : "");
    for (int i = 0; i < folder; i++)
        if (path[i] == '/')
            path[i] = '\\';
    SetEnvironmentVariableA("PATH", path);
    free(path);
    SetEnvironmentVariableA(SESSION_VARIABLE, session);
    const char *output = getenv("FTRACE_OUTPUT");
    if (!output || !*output)
        SetEnvironmentVariableA("FTRACE_OUTPUT", "NUL");
}

/* Each program splits its own command line, cmd.exe unlike the rest. So it gets the end of ours, as
 * that was typed. */
static wchar_t *command_line(char *const *words)
{
    int skipped = __argc;
    while (*words++)
        skipped--;
    const wchar_t *line = GetCommandLineW();
    for (int word = 0; word < skipped; word++) {
        bool is_quoted = false, is_escaped = false;
        for (; *line && (is_quoted || !wcschr(L" \t", *line)); line++) {
            is_quoted ^= *line == L'"' && !is_escaped;
            is_escaped = word && *line == L'\\' && !is_escaped;
        }
        line += wcsspn(line, L" \t");
    }
    return memory_checked(_wcsdup(line));
}

bool child_prepare(struct child *child, const struct record_options *options, const char *session,
                   struct error *error)
{
    const char *refused = options->guest && strcmp(options->guest, "auto") != 0 ? "--guest"
                          : options->args_count                                 ? "--args"
                          : options->libcalls.count                             ? "--libcalls"
                                                                                : NULL;
    if (refused)
        return fail(error, "%s works only on Linux. Leave it out.", refused);
    set_environment(options->runtime, session);
    STARTUPINFOW startup;
    GetStartupInfoW(&startup);
    wchar_t *line = command_line(options->command);
    if (!CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup,
                        &command.started))
        command.failure = GetLastError();
    free(line);
    *child = (struct child){.pid = command.started.dwProcessId, .has_descendants = true};
    if (command.failure)
        return true; /* child_release() says so */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK};
    command.job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(command.job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(command.job, command.started.hProcess);
    SetConsoleCtrlHandler(on_console_event, TRUE);
    return true;
}

void child_listen(const struct record_options *options)
{
    (void)options;
    SetConsoleCtrlHandler(on_console_event, TRUE);
}

void child_abandon(struct child *child)
{
    (void)child;
    if (!command.failure)
        TerminateProcess(command.started.hProcess, 125);
}

bool child_release(struct child *child, const struct record_options *options, struct error *error)
{
    if (!command.failure) {
        ResumeThread(command.started.hThread);
        return true;
    }
    const char *program = options->command[0];
    bool is_absent =
        command.failure == ERROR_FILE_NOT_FOUND || command.failure == ERROR_PATH_NOT_FOUND;
    child->exit_status = is_absent ? 127 : 126;
    if (is_absent)
        return fail(error, "%s: command not found. For one of the shell's own, write cmd /c %s.",
                    program, program);
    char reason[256] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                   command.failure, 0, reason, sizeof reason, NULL);
    return fail(error, "cannot run %s: %.*s (Windows error %lu).", program,
                (int)strcspn(reason, ".\r\n"), reason, command.failure);
}

static void look(struct child *child)
{
    HANDLE process = command.started.hProcess;
    if (!child->has_exited && WaitForSingleObject(process, 0) == WAIT_OBJECT_0) {
        GetExitCodeProcess(process, &command.exit_code);
        child->has_exited = true;
        child->exit_status = crash_status(command.exit_code);
    }
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION job;
    if (child->has_exited)
        child->has_descendants =
            QueryInformationJobObject(command.job, JobObjectBasicAccountingInformation, &job,
                                      sizeof job, NULL) &&
            job.ActiveProcesses;
}

struct requests child_poll(struct child *child)
{
    ULONGLONG now = GetTickCount64();
    if (now - command.polled_ms >= 5) {
        command.polled_ms = now;
        look(child);
    }
    return (struct requests){.wants_end = command.ends && atomic_exchange(&command.ends, 0)};
}

int child_shell_status(const struct child *child)
{
    (void)child;
    return (int)command.exit_code;
}
