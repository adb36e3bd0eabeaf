#include "libcalls/known.h"

#include <string.h>

/* Each is the symbols that share a signature, and then that. Those with "_chk" or "_2" are what
 * _FORTIFY_SOURCE calls. The data that a call moves is never read. */
static const char *const known[][2] = {
    /* Memory. */
    {"malloc valloc _Znwm _Znam", "p z:size"},
    {"calloc", "p z:count z:size"},
    {"realloc", "p p:ptr z:size"},
    {"reallocarray", "p p:ptr z:count z:size"},
    {"aligned_alloc memalign", "p z:alignment z:size"},
    {"posix_memalign", "i p:memptr z:alignment z:size"},
    {"free _ZdlPv _ZdaPv", "- p:ptr"},
    {"_ZdlPvm _ZdaPvm", "- p:ptr z:size"},
    {"mmap mmap64", "p p:addr z:length i:prot i:flags i:fd l:offset"},
    {"munmap", "i p:addr z:length"},
    {"mprotect", "i p:addr z:length i:prot"},
    {"madvise", "i p:addr z:length i:advice"},
    {"memcpy memmove __memcpy_chk __memmove_chk", "p p:dest p:src z:n"},
    {"memset __memset_chk", "p p:s i:c z:n"},
    {"memchr", "p p:s i:c z:n"},
    {"memcmp bcmp", "i p:s1 p:s2 z:n"},
    {"qsort", "- p:base z:count z:size p:compare"},

    /* Strings. */
    {"strlen", "z s:s"},
    {"strcmp strcasecmp strcoll", "i s:s1 s:s2"},
    {"strncmp strncasecmp", "i s:s1 s:s2 z:n"},
    {"strcpy stpcpy strcat __strcpy_chk __stpcpy_chk __strcat_chk", "p p:dest s:src"},
    {"strncpy __strncpy_chk", "p p:dest s:src z:n"},
    {"strdup", "p s:s"},
    {"strndup", "p s:s z:n"},
    {"strchr strrchr", "s s:s i:c"},
    {"strstr", "s s:haystack s:needle"},
    {"atoi", "i s:text"},
    {"strtol strtoll __isoc23_strtol __isoc23_strtoll", "l s:text p:end i:base"},
    {"strtoul strtoull __isoc23_strtoul __isoc23_strtoull", "z s:text p:end i:base"},
    {"getenv secure_getenv", "s s:name"},

    /* Files. */
    {"open open64 __open_2 __open64_2", "i s:path i:flags"},
    {"openat openat64 __openat_2 __openat64_2", "i i:dirfd s:path i:flags"},
    {"close fsync fdatasync dup", "i i:fd"},
    {"read write __read_chk", "l i:fd p:buf z:count"},
    {"pread pwrite pread64 pwrite64 __pread_chk __pread64_chk", "l i:fd p:buf z:count l:offset"},
    {"readv writev", "l i:fd p:iov i:iovcnt"},
    {"sendfile sendfile64", "l i:out_fd i:in_fd p:offset z:count"},
    {"lseek lseek64", "l i:fd l:offset i:whence"},
    {"ftruncate ftruncate64", "i i:fd l:length"},
    {"stat lstat stat64 lstat64", "i s:path p:statbuf"},
    {"fstat fstat64", "i i:fd p:statbuf"},
    {"access", "i s:path i:mode"},
    {"mkdir chmod", "i s:path u:mode"},
    {"unlink remove rmdir chdir", "i s:path"},
    {"rename", "i s:oldpath s:newpath"},
    {"opendir", "p s:path"},
    {"fcntl fcntl64", "i i:fd i:cmd"},
    {"flock", "i i:fd i:operation"},
    {"ioctl", "i i:fd z:request"},

    /* Streams. */
    {"fopen fopen64", "p s:path s:mode"},
    {"fclose fflush", "i p:stream"},
    {"fread fwrite", "z p:ptr z:size z:count p:stream"},
    {"fgets", "p p:s i:size p:stream"},
    {"fseek fseeko fseeko64", "i p:stream l:offset i:whence"},
    {"puts", "i s:s"},
    {"fputs", "i s:s p:stream"},
    {"printf", "i s:format"},
    {"__printf_chk", "i -:flag s:format"},
    {"fprintf", "i p:stream s:format"},
    {"__fprintf_chk", "i p:stream -:flag s:format"},
    {"snprintf vsnprintf", "i p:str z:size s:format"},
    {"__snprintf_chk __vsnprintf_chk", "i p:str z:size -:flag -:room s:format"},

    /* Sockets. */
    {"socket", "i i:domain i:type i:protocol"},
    {"bind connect", "i i:fd p:addr u:addrlen"},
    {"listen", "i i:fd i:backlog"},
    {"accept accept4", "i i:fd"},
    {"shutdown", "i i:fd i:how"},
    {"send recv sendto recvfrom", "l i:fd p:buf z:size i:flags"},
    {"__recv_chk __recvfrom_chk", "l i:fd p:buf z:size -:room i:flags"},
    {"sendmsg recvmsg", "l i:fd p:msg i:flags"},
    {"getaddrinfo", "i s:node s:service"},
    {"poll __poll_chk", "i p:fds z:nfds i:timeout"},
    {"select", "i i:nfds p:readfds p:writefds p:exceptfds p:timeout"},
    {"epoll_wait epoll_pwait", "i i:epfd p:events i:maxevents i:timeout"},
    {"epoll_ctl", "i i:epfd i:op i:fd"},

    /* Processes, locks and sleeps. */
    {"fork", "i"},
    {"execv execve execvp execl execlp", "i s:path"},
    {"system", "i s:command"},
    {"popen", "p s:command s:type"},
    {"waitpid", "i i:pid p:wstatus i:options"},
    {"kill", "i i:pid i:sig"},
    {"exit _exit", "- i:status"},
    {"pthread_join", "i p:thread"},
    {"pthread_mutex_lock pthread_mutex_trylock pthread_mutex_timedlock pthread_mutex_unlock",
     "i p:mutex"},
    {"pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_unlock", "i p:rwlock"},
    {"pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait", "i p:cond p:mutex"},
    {"pthread_cond_signal pthread_cond_broadcast", "i p:cond"},
    {"sem_wait sem_timedwait sem_post", "i p:sem"},
    {"sleep", "u u:seconds"},
    {"usleep", "i u:usec"},
    {"nanosleep", "i p:duration"},
};

const char *known_signature(const char *symbol)
{
    size_t wanted = strlen(symbol);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        for (const char *at = known[i][0]; *at; at += *at == ' ') {
            size_t length = strcspn(at, " ");
            if (length == wanted && memcmp(at, symbol, length) == 0)
                return known[i][1];
            at += length;
        }
    }
    return NULL;
}
