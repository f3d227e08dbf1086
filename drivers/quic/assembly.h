/* Puts the pieces of a stream in order. */
#ifndef QUIC_ASSEMBLY_H
#define QUIC_ASSEMBLY_H

#include "encoding.h"

/* Starts zeroed. */
typedef struct assembly {
    writer bytes, arrived; /* `arrived` has a 1 for each byte that has */
    size_t whole;          /* how many there are before the first gap */
} assembly;

/* Leaves out what lies past `limit`. Returns the bytes that have become whole, which are good
 * until the next call. */
cc_bytes assembly_add(assembly *stream, uint64_t offset, cc_bytes piece, size_t limit);
cc_bytes assembled(const assembly *stream);
void assembly_free(assembly *stream);

#endif
