/* Writes printable text to standard output so that GitHub's Markdown shows it as it is. */
#ifndef FTRACE_PRESENT_MARKDOWN_H
#define FTRACE_PRESENT_MARKDOWN_H

void markdown_text(const char *text);
/* For a table's cell: as code, in which nothing is a link or a mention. */
void markdown_code(const char *text);

#endif
