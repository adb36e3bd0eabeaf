#include "ingest/problems.h"

#include "ingest/state.h"

void ingest_refuse(struct ingest *ingest, const char *problem)
{
    writer_problem(ingest->group.writer, problem);
    ingest->has_failed = true;
}

void ingest_refuse_depth(struct ingest *ingest)
{
    ingest_refuse(ingest, "A stack passed the limit of 8,388,608 frames, and recording stopped. "
                          "Exclude the function that recurses, or use --mode count.");
}

void ingest_damage(struct ingest *ingest)
{
    ingest_refuse(ingest, "The events were overwritten or damaged, and recording stopped. The "
                          "program may be writing through a stray pointer.");
}

bool ingest_has_failed(const struct ingest *ingest)
{
    return ingest->has_failed;
}

void ingest_losses(struct ingest *ingest, uint32_t losses)
{
    static const struct {
        enum loss loss;
        const char *problem;
    } problems[] = {
        {LOSS_THREADS, "More threads were alive at once than the limit of 16,384, or than ulimit "
                       "-v allows; the rest were "
                       "not recorded."},
        {LOSS_FUNCTIONS, "A process passed the limit of 4,194,303 functions; the rest were not "
                         "recorded. Leave some out with -fplugin-arg-ftrace-exclude-file."},
        {LOSS_MEMORY, "A process could not map memory for its events, and was not recorded in "
                      "full. Raise its address space limit (ulimit -v)."},
        {LOSS_CODE_NOT_WRITABLE,
         "A process was not allowed to change its own code, and was not "
         "recorded in full. Rebuild with -fplugin-arg-ftrace-sites=branch."},
        {LOSS_NEWER_ABI, "A program or library was built by a newer ftrace, and was not recorded. "
                         "Upgrade ftrace."},
        {LOSS_BREAKPOINT, "A debugger's breakpoint covered a site, whose calls were not recorded. "
                          "Set breakpoints past a function's first instruction."},
        {LOSS_FOREIGN_CLOCK, "An emulated program was not recorded, since its cycle counter is not "
                             "the recorder's. Set FTRACE_CLOCK=monotonic for `ftrace record`."},
        {LOSS_GUEST_HOOK, "A VM's adapter missed calls. The program may have set its own hook, as "
                          "sys.setprofile() and debug.sethook() do; docs/vms.md lists the causes."},
        {LOSS_MARK_NAMES,
         "A process passed the limit of 16,384 names of marks, zones and counters; the rest were "
         "not recorded. Put what varies in the value of ftrace_annotate(), not in a name."},
        {LOSS_OUTPUT, "The program could not extend its trace file, and ran on unrecorded. Free "
                      "some space, and leave the file in place while the program runs."},
        {LOSS_UNSEEN_PROGRAM,
         "A traced program was not recorded: it was started without ftrace's environment, as by "
         "`env -i` or under another `ftrace record`. Pass LD_PRELOAD and FTRACE_SESSION on to it."},
    };
    if (losses & DOUBT_UNSEEN_PROGRAM)
        writer_note(ingest->group.writer,
                    "A program was started without ftrace's environment. It was not built with the "
                    "plugin, but any traced library or program that it used is missing here.");
    if (losses & DOUBT_LATE_PROGRAM)
        writer_note(ingest->group.writer,
                    "A shell or some other program was started that could not be made to wait "
                    "for ftrace. A traced one that it ran lacks its first calls, or all of them.");
    if (losses & DOUBT_JUMP_BUFFERS)
        writer_note(ingest->group.writer,
                    "This C library's jmp_buf cannot be read. Callers are wrong after a longjmp to "
                    "a buffer that was copied.");
    if (losses & DOUBT_NO_LIBCALLS)
        writer_note(ingest->group.writer,
                    "A program's library calls are missing: only the shared runtime for Linux "
                    "follows them. Link it without libftrace.a.");
    if (losses & DOUBT_LIBCALLS_UNTIMED)
        writer_note(ingest->group.writer,
                    "Libraries were called from more than 24,576 places. Calls from the rest are "
                    "counted, but their time and callbacks are their callers'. Give --libcalls a "
                    "glob.");
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        if (losses & problems[i].loss)
            writer_problem(ingest->group.writer, problems[i].problem);
}
