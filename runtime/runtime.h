/* The life of the process and of its threads, as the loader and the system report it. */
#ifndef FTRACE_RUNTIME_H
#define FTRACE_RUNTIME_H

/* Any thread may call it at any time, and again. Heavy code must not be the first to. */
void runtime_init(void);

/* For the operating system's folder. */
void runtime_thread_exits(void);
void runtime_process_exits(void);

#endif
