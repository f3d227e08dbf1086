/* The ranges that a 206 response says it holds (RFC 9110 14.4 and 14.6). */
#ifndef HTTP_RANGES_H
#define HTTP_RANGES_H

#include "answer.h"

typedef struct {
    bool is_valid, is_unsatisfied, has_length;
    uint64_t first, last, length;
} content_range;

/* Another unit than bytes is not valid here, since no file has one. */
content_range content_range_read(cc_bytes value);

/* The boundary of multipart/byteranges content; no bytes for any other type. */
cc_bytes boundary_of(cc_bytes content_type);

typedef struct {
    cc_bytes stated; /* its Content-Range; NULL data if it has none */
    cc_bytes content;
} range_part;

typedef struct {
    cc_bytes rest, boundary;
    cc_bytes stated; /* of a response that is a single part */
    bool is_done;
    bool is_unclosed; /* multipart content ended without its last boundary */
} range_parts;

range_parts range_parts_of(const answer *given);
bool take_range_part(range_parts *in, range_part *out);

#endif
