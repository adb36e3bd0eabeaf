/* load PORT CONNECTIONS stores and fetches values at a memcached on loopback, and checks each
 * answer. For each line of its input it prints the requests so far, and those that failed. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 8, KEYS = 1000 };

static uint16_t port;
static _Atomic long requests, failures;

static void *ask_for_ever(void *number)
{
    struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    int is_well = connect(server, (struct sockaddr *)&address, sizeof address) == 0;
    for (long serial = 0; is_well;) {
        char asked[BATCH * 128], expected[BATCH * 128], answer[BATCH * 128];
        int asked_size = 0, size = 0;
        for (int i = 0; i < BATCH; i++, serial++) {
            long key = (long)number * KEYS + serial % KEYS;
            asked_size += sprintf(asked + asked_size, "set k%ld 0 0 12\r\n%012ld\r\nget k%ld\r\n",
                                  key, serial, key);
            size += sprintf(expected + size, "STORED\r\nVALUE k%ld 0 12\r\n%012ld\r\nEND\r\n", key,
                            serial);
        }
        is_well = write(server, asked, asked_size) == asked_size &&
                  recv(server, answer, size, MSG_WAITALL) == size &&
                  !memcmp(answer, expected, size);
        requests += 2 * BATCH;
    }
    failures++;
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    port = (uint16_t)strtol(argv[1], NULL, 10);
    pthread_t thread;
    for (long i = strtol(argv[2], NULL, 10); i--;)
        pthread_create(&thread, NULL, ask_for_ever, (void *)i);
    for (char line[8]; fgets(line, sizeof line, stdin);) {
        printf("%ld %ld\n", requests, failures);
        fflush(stdout);
    }
    return 0;
}
