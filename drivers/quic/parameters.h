/* The target's transport parameters (RFC 9000 section 18). */
#ifndef QUIC_PARAMETERS_H
#define QUIC_PARAMETERS_H

#include "encoding.h"

enum {
    ORIGINAL_DESTINATION_ID = 0,
    MAX_IDLE_TIMEOUT = 1,
    RESET_TOKEN = 2,
    MAX_DATAGRAM_SIZE = 3,
    MAX_DATA = 4,
    MAX_STREAM_DATA_LOCAL = 5,
    MAX_STREAM_DATA_REMOTE = 6,
    MAX_STREAM_DATA_UNI = 7,
    MAX_STREAMS_BIDI = 8,
    MAX_STREAMS_UNI = 9,
    MAX_ACK_DELAY = 11,
    ID_LIMIT = 14,
    INITIAL_SOURCE_ID = 15,
    MAX_DATAGRAM_FRAME_SIZE = 32,
    NUMBERED_PARAMETERS
};
enum { RESET_TOKEN_SIZE = 16 };

typedef struct parameters {
    bool known, greases_fixed_bit, has_reset_token;
    uint64_t numbers[NUMBERED_PARAMETERS]; /* by id, of those that are integers */
    uint8_t reset_token[RESET_TOKEN_SIZE];
} parameters;

/* What is missing or unreadable keeps its default, so that the handshake can go on. */
parameters parameters_read(cc_bytes encoded);
cc_value *parameters_value(const parameters *given);

#endif
