/* Cuts a server's bytes into responses (RFC 9112 section 6.3), as leniently as a client would. */
#ifndef HTTP_RESPONSE_H
#define HTTP_RESPONSE_H

#include "kit/bytes.h"

enum { MAX_LINE_SIZE = 1 << 20 };
#define LINE_TOO_LONG "a response line is longer than 1 MiB"

typedef enum {
    AT_STATUS_LINE,
    AT_FIELD,
    IN_SIZED_BODY,
    AT_CHUNK_SIZE,
    IN_CHUNK,
    AT_CHUNK_END,
    IN_BODY_UNTIL_CLOSE,
    AT_TRAILER,
    COMPLETE
} response_stage;

/* One final response, with any interim ones before it. Starts zeroed. */
typedef struct {
    response_stage stage;
    int status; /* 0 if the answer has no status line */
    bool chunked, has_length;
    uint64_t remaining;
} response;

typedef struct {
    enum { OTHER_PART, FIELD_PART, END_OF_HEAD, BODY_PART } kind;
    size_t size; /* of the bytes used; 0 if more must come first */
    cc_bytes name, value;
} response_part;

/* Interim responses are all OTHER_PART. A caller who knows that no body follows END_OF_HEAD, as
 * after HEAD, reads no further. */
response_part response_read(response *reply, cc_bytes data);
bool may_be_status_line(cc_bytes text);
/* Without white space at its ends. */
cc_bytes trimmed(cc_bytes text);

#endif
