/* The one rule by which users name functions, in `check`, the API, selectors and filters.
 * docs/names.md states it for them.
 *
 * A name is [FILE:[LINE:]]FUNCTION, or FILE:LINE. Of the functions that it fits, it means those
 * that it fits best. Where one count is wanted, they must be one function or a sum. */
#ifndef FTRACE_NAMING_RULE_H
#define FTRACE_NAMING_RULE_H

#include <stdint.h>

#include "naming/spelling.h"

/* A function as the plugin or a VM describes it. */
struct named {
    const char *name;
    /* The name's path without its parameters. For a lambda in a variable, the variable's name takes
     * the place of "{lambda(int)#1}::operator()". */
    const char *short_name;
    const char *file;
    uint32_t line;
    bool is_guest;   /* its name is not C++ */
    bool is_sampled; /* a function with counts that fits as well hides it */
};

/* Names and paths may both hold colons, so a text can be read in several ways. An empty file or
 * name, or line 0, fits any. */
struct name_reading {
    struct span file, name;
    uint32_t line;
    struct span path; /* within `name`, if that has the shape of C++ */
    struct span key;  /* name_key() of that path, which each function that it fits also has */
};

enum { NAME_READINGS = 12, NAME_CHOICES = 8 };

/* It points into its text. */
struct name_query {
    struct name_reading readings[NAME_READINGS];
    size_t count;
    bool takes_globs;
    bool is_sum; /* it has a * for template arguments or parameters */
};

void name_query_read(struct name_query *query, struct span text, bool takes_globs);
enum name_fit name_fit(const struct name_query *query, const struct named *function);

/* For a filter, which sees one function at a time: whether the name or glob fits at all. */
bool name_selects(const char *pattern, const struct named *function);

/* Finds what a query means among functions that are shown to it one by one. */
struct name_search {
    const struct name_query *query;
    unsigned rank; /* of those found: twice their fit, and one more if they are sampled */
    struct named found[NAME_CHOICES]; /* the first few distinct ones */
    size_t count;
    bool is_ambiguous, is_one_family;
};

enum name_verdict { NAME_MISSES, NAME_JOINS, NAME_REPLACES /* all that were found before */ };
enum name_verdict name_search_consider(struct name_search *search, const struct named *function);

/* Whether it is a lambda whose short name is that of its variable. */
bool name_is_in_variable(const struct named *function);
bool name_is_same_function(const struct named *a, const struct named *b);

/* For an index: the texts that FIT_EXACT compares with, and how many there are. */
size_t name_literals(const struct named *function, struct span literals[3]);
/* The last part's base, or "operator" for every operator and lambda. Empty if there is no path. */
struct span name_key(struct span name);

/* The arrow of "CALLER -> CALLEE", or NULL. That of operator-> is none. */
const char *name_find_arrow(const char *text);

/* A sentence on why no function may have the name, or "". */
const char *name_absence(const struct name_query *query);
/* Whether "(*)" after the text of an ambiguous query would give the sum of its choices. */
bool name_could_sum(const struct name_search *search);

#endif
