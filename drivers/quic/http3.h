/* Writes a case's HTTP/3 frames (RFC 9114 section 7). nghttp3 encodes the field sections. */
#ifndef QUIC_HTTP3_H
#define QUIC_HTTP3_H

#include "encoding.h"

enum { REQUEST_STREAM = 0, CONTROL_STREAM = 2, ENCODER_STREAM = 6, DECODER_STREAM = 10 };
enum {
    H3_DATA = 0,
    H3_HEADERS = 1,
    H3_CANCEL_PUSH = 3,
    H3_SETTINGS = 4,
    H3_PUSH_PROMISE = 5,
    H3_GOAWAY = 7,
    H3_MAX_PUSH_ID = 13
};
enum { H3_NO_ERROR = 0x100, MAX_STREAM_SIZE = 1 << 20 };

/* Both take a part of a case, and refuse it under `key` if it is wrong. */
void http3_write_frame(writer *out, cc_plan *preparing, const cc_value *description,
                       const char *key);
void http3_write_request(writer *out, cc_plan *preparing, const cc_value *request);

#endif
