/* Runs the SQL on standard input so many times, each on a new database, and prints how many rows
 * came back. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int count_row(void *rows, int columns, char **values, char **names)
{
    (void)columns;
    (void)values;
    (void)names;
    ++*(long *)rows;
    return 0;
}

int main(int count, char **arguments)
{
    static char script[1 << 16];
    long rows = 0;
    int failed = !fread(script, 1, sizeof script - 1, stdin);
    for (long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 1; rounds && !failed;
         rounds--) {
        sqlite3 *database;
        failed = sqlite3_open(":memory:", &database) ||
                 sqlite3_exec(database, script, count_row, &rows, NULL);
        sqlite3_close(database);
    }
    printf("%ld\n", rows);
    return failed;
}
