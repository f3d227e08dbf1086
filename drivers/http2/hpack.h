/* An HPACK encoder (RFC 7541) with no table and no opinions: it writes what the case says. */
#ifndef HTTP2_HPACK_H
#define HTTP2_HPACK_H

#include "kit/values.h"

#define AUTHORITY "example.test"

/* A literal that no table keeps. */
void put_field(writer *out, cc_bytes name, cc_bytes value);
/* The pseudo-header fields of an ordinary request. */
void put_request_head(writer *out, cc_bytes method, const char *scheme, cc_bytes path);
void put_table_size(writer *out, uint64_t size);
/* A case's `fields`. */
void put_fields(cc_plan *making, writer *out, const cc_value *fields, const char *scheme);

#endif
