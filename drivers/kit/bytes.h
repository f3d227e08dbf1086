/* Looking at bytes that lie elsewhere. Nothing here copies, and letters are ASCII's. */
#ifndef KIT_BYTES_H
#define KIT_BYTES_H

#include <cornercase/driver.h>
#include <string.h>

#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof *(array))
/* A string literal, with any NULs inside it. */
#define LITERAL(text) ((cc_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static inline cc_bytes text_bytes(const char *text)
{
    return (cc_bytes){(const uint8_t *)text, strlen(text)};
}

/* Both stop at the end of `bytes`. */
static inline cc_bytes first_bytes(cc_bytes bytes, size_t count)
{
    return (cc_bytes){bytes.data, count < bytes.size ? count : bytes.size};
}

static inline cc_bytes rest_from(cc_bytes bytes, size_t start)
{
    size_t skipped = first_bytes(bytes, start).size;
    return skipped ? (cc_bytes){bytes.data + skipped, bytes.size - skipped} : bytes;
}

/* How many bytes come before the first that is among `stops`. */
size_t span_until(cc_bytes bytes, const char *stops);

static inline uint8_t lower_case(uint8_t octet)
{
    return octet >= 'A' && octet <= 'Z' ? (uint8_t)(octet - 'A' + 'a') : octet;
}

bool same_bytes(cc_bytes a, cc_bytes b);
static inline bool same_but_for_case(cc_bytes a, cc_bytes b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (lower_case(a.data[i]) != lower_case(b.data[i]))
            return false;
    return true;
}

bool contains(cc_bytes text, cc_bytes part);
bool contains_but_for_case(cc_bytes text, cc_bytes part);

/* FNV-1a, which tells inputs apart but resists no attack. Begin with EMPTY_DIGEST. */
#define EMPTY_DIGEST UINT64_C(0xcbf29ce484222325)
uint64_t digest_with(uint64_t digest, cc_bytes bytes);

#endif
