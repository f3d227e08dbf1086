#include "bytes.h"

#include <string.h>

size_t span_until(cc_bytes bytes, const char *stops)
{
    if (bytes.size && stops[0] && !stops[1]) {
        const uint8_t *stop = memchr(bytes.data, stops[0], bytes.size);
        return stop ? (size_t)(stop - bytes.data) : bytes.size;
    }
    size_t size = 0;
    while (size < bytes.size && (bytes.data[size] == 0 || !strchr(stops, bytes.data[size])))
        size++;
    return size;
}

bool same_bytes(cc_bytes a, cc_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

uint64_t digest_with(uint64_t digest, cc_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        digest = (digest ^ bytes.data[i]) * UINT64_C(0x100000001b3);
    return digest;
}

bool contains(cc_bytes text, cc_bytes part)
{
    return !part.size || (text.size && memmem(text.data, text.size, part.data, part.size));
}

bool contains_but_for_case(cc_bytes text, cc_bytes part)
{
    for (size_t at = 0; part.size && at + part.size <= text.size; at++)
        if (lower_case(text.data[at]) == lower_case(part.data[0]) &&
            same_but_for_case((cc_bytes){text.data + at, part.size}, part))
            return true;
    return !part.size;
}
