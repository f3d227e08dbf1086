/* Reads what an HTTP/3 server sends: its response, and its settings. */
#ifndef QUIC_RESPONSE_H
#define QUIC_RESPONSE_H

#include "encoding.h"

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
cc_value *settings_read(cc_bytes stream);

#endif
