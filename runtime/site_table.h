/* Reads a module's table of patched sites. Heavy code, under the process lock. */
#ifndef FTRACE_SITE_TABLE_H
#define FTRACE_SITE_TABLE_H

#include "module.h"

/* This can be done only before any site is linked. */
void site_table_read(struct module *module);

#endif
