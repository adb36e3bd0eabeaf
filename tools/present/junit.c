#include "present/junit.h"

#include <string.h>

#include "base/bytes.h"
#include "base/text.h"

static struct bytes cases;
static size_t totals[JUNIT_OUTCOMES];

static void add_attribute(const char *key, const char *text)
{
    char *printable = text_printable(text);
    bytes_print(&cases, " %s=\"", key);
    for (const char *at = printable; *at; at++) {
        if (strchr("<>&\"", *at)) {
            bytes_print(&cases, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf", 2) == 0 && (at[2] & 0xfe) == 0xbe) { /* not in XML */
            bytes_print(&cases, "\\ufff%c", at[2] & 1 ? 'f' : 'e');
            at += 2;
        } else {
            bytes_add(&cases, at, 1);
        }
    }
    bytes_print(&cases, "\"");
    free(printable);
}

void junit_add(struct junit_case test)
{
    static const char *const elements[JUNIT_OUTCOMES] = {NULL, "failure", "error", "skipped"};
    totals[test.outcome]++;
    bytes_print(&cases, "    <testcase");
    add_attribute("name", test.name);
    add_attribute("classname", test.file ? text_base_name(test.file) : "ftrace");
    if (test.file) {
        add_attribute("file", test.file);
        bytes_print(&cases, " line=\"%zu\"", test.line);
    }
    if (test.outcome == JUNIT_PASSED) {
        bytes_print(&cases, "/>\n");
        return;
    }
    bytes_print(&cases, "><%s", elements[test.outcome]);
    add_attribute("message", test.message);
    bytes_print(&cases, "/></testcase>\n");
}

void junit_write(const char *suite)
{
    size_t tests = 0;
    for (int outcome = 0; outcome < JUNIT_OUTCOMES; outcome++)
        tests += totals[outcome];
    printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n"
        "%s  </testsuite>\n</testsuites>\n",
        suite, tests, totals[JUNIT_FAILED], totals[JUNIT_ERROR], totals[JUNIT_SKIPPED],
        tests ? (const char *)cases.items : "");
    free(cases.items);
}
