/* What the ingest needs to know of a key at each of its values, in the form of a map's value. */
#ifndef FTRACE_INGEST_KNOWN_KEY_H
#define FTRACE_INGEST_KNOWN_KEY_H

#include <stdint.h>

#define OF_ANY_FUNCTION UINT32_MAX
#define OF_NO_FRAME (UINT32_MAX - 1) /* a counter */

struct known_key {
    uint32_t key, function; /* their numbers in the file */
};

static inline uint64_t known_key_pack(struct known_key known)
{
    return (uint64_t)known.function << 32 | (known.key + 1);
}

static inline struct known_key known_key_unpack(uint64_t packed)
{
    return (struct known_key){(uint32_t)packed - 1, (uint32_t)(packed >> 32)};
}

#endif
