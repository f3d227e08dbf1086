/* QUIC's frames (RFC 9000 section 19). One table serves cases, writing and reading. */
#ifndef QUIC_FRAMES_H
#define QUIC_FRAMES_H

#include "encoding.h"

enum {
    FRAME_PADDING = 0x00,
    FRAME_PING = 0x01,
    FRAME_ACK = 0x02,
    FRAME_ACK_ECN = 0x03,
    FRAME_RESET_STREAM = 0x04,
    FRAME_STOP_SENDING = 0x05,
    FRAME_CRYPTO = 0x06,
    FRAME_NEW_TOKEN = 0x07,
    FRAME_STREAM = 0x0e, /* the form with an offset and a length */
    FRAME_MAX_DATA = 0x10,
    FRAME_MAX_STREAM_DATA = 0x11,
    FRAME_MAX_STREAMS_BIDI = 0x12,
    FRAME_MAX_STREAMS_UNI = 0x13,
    FRAME_DATA_BLOCKED = 0x14,
    FRAME_STREAM_DATA_BLOCKED = 0x15,
    FRAME_STREAMS_BLOCKED_BIDI = 0x16,
    FRAME_STREAMS_BLOCKED_UNI = 0x17,
    FRAME_NEW_ID = 0x18,
    FRAME_RETIRE_ID = 0x19,
    FRAME_PATH_CHALLENGE = 0x1a,
    FRAME_PATH_RESPONSE = 0x1b,
    FRAME_CLOSE = 0x1c,
    FRAME_APPLICATION_CLOSE = 0x1d,
    FRAME_HANDSHAKE_DONE = 0x1e,
    FRAME_DATAGRAM = 0x31,
    FRAME_TYPES
};

typedef enum part_id {
    NO_PART,
    PART_STREAM,
    PART_ERROR,
    PART_OFFSET,
    PART_FINAL_SIZE,
    PART_MAXIMUM,
    PART_SEQUENCE,
    PART_RETIRE_PRIOR_TO,
    PART_FRAME_TYPE,
    PART_LARGEST,
    PART_DELAY,
    PART_RANGE_COUNT,
    PART_FIRST_RANGE,
    /* The rest are bytes. */
    PART_DATA,
    PART_TOKEN,
    PART_REASON,
    PART_ID,
    PART_RESET_TOKEN,
    PART_PATH_DATA,
    PART_COUNT
} part_id;

enum { FIRST_BYTES_PART = PART_DATA, MAX_PARTS = 4 };

typedef struct frame_rule {
    const char *name; /* NULL for a type that is not defined */
    part_id parts[MAX_PARTS + 1];
} frame_rule;

extern const frame_rule frame_rules[FRAME_TYPES];
extern const char *const part_names[PART_COUNT];

typedef struct frame {
    uint64_t type;
    bool fin;
    uint64_t numbers[FIRST_BYTES_PART];
    cc_bytes bytes[PART_COUNT];
} frame;

/* Of a type that has no rule, only the type is written. */
void frame_write(writer *out, const frame *given);
/* False for one that is cut short or of an unknown type. Every form of STREAM is read as
 * FRAME_STREAM. An ACK's further ranges and counts are its PART_DATA. */
bool frame_take(reader *in, frame *taken);

#endif
