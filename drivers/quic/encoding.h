/* The encodings that TLS and QUIC add to the kit's. */
#ifndef QUIC_ENCODING_H
#define QUIC_ENCODING_H

#include "kit/values.h"

#define MAX_VARINT ((INT64_C(1) << 62) - 1)

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void put_varint(writer *out, uint64_t number);
uint64_t take_varint(reader *in);
/* Bytes behind their length as a varint. */
void put_sized(writer *out, cc_bytes content);
cc_bytes take_sized(reader *in);
void put_zeros(writer *out, size_t count);
/* In a list of entries with a 16-bit type and a 16-bit length, the first of a type. The reader has
 * failed if there is none. */
reader find_entry(cc_bytes list, unsigned type);

/* Where a case's text stands in a table of names, which may have gaps; `count` if nowhere. */
size_t index_of(const cc_value *text, const char *const *names, size_t count);

#endif
