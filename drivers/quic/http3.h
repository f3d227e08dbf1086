/* HTTP/3's frames (RFC 9114 section 7), with nghttp3 for QPACK's field sections. */
#ifndef QUIC_HTTP3_H
#define QUIC_HTTP3_H

#include "encoding.h"

enum { REQUEST_STREAM = 0, CONTROL_STREAM = 2, ENCODER_STREAM = 6, DECODER_STREAM = 10 };
enum { H3_NO_ERROR = 0x100, MAX_STREAM_SIZE = 1 << 20 };

/* Both take a part of a case, and refuse it under `key` if it is wrong. */
void http3_write_frame(writer *out, cc_plan *preparing, const cc_value *description,
                       const char *key);
void http3_write_request(writer *out, cc_plan *preparing, const cc_value *request);

typedef struct response {
    unsigned status; /* of the final response; 0 before it */
    bool unreadable;
    writer location, body;
} response;

/* Reads as much of a response as has come, in place of what `result` held. */
void response_read(response *result, cc_bytes stream);
void response_free(response *result);

/* The settings on a one-way stream, as an object; NULL unless it is a control stream that has
 * brought them. */
cc_value *http3_settings(cc_bytes stream);

#endif
