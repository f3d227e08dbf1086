/* What a case sends beside the handshake: its `steps`, and its `request` as the last of them. */
#ifndef QUIC_SCRIPT_H
#define QUIC_SCRIPT_H

#include "frames.h"
#include "packet.h"

enum { MAX_STEPS = 64 };

typedef enum moment { AT_FIRST, AFTER_HELLO, IN_HANDSHAKE, WHEN_CONFIRMED, WHEN_QUIET } moment;

typedef enum change_id {
    CHANGE_VERSION,
    CHANGE_DESTINATION, /* an id's size, or THE_ORIGINAL_ID */
    CHANGE_SOURCE,
    CHANGE_FIXED_BIT,
    CHANGE_SPIN_BIT,
    CHANGE_RESERVED_BITS,
    CHANGE_NUMBER,
    CHANGE_NUMBER_SIZE,
    CHANGE_LENGTH,
    CHANGE_WRONG_TAG,
    CHANGE_DATAGRAM_SIZE,
    CHANGE_TOKEN,
    CHANGE_COUNT
} change_id;

enum { THE_ORIGINAL_ID = 256 };

/* Zeroed, it changes nothing. */
typedef struct header_changes {
    bool given[CHANGE_COUNT];
    uint64_t value[CHANGE_COUNT];
    cc_bytes token;
} header_changes;

/* What a frame's number counts from. All but the first are known only when it is sent. */
typedef enum base { FROM_ZERO, FROM_POSITION, FROM_WINDOW, FROM_BIDI_LIMIT, FROM_UNI_LIMIT } base;

typedef struct planned_frame {
    frame parts;
    base bases[FIRST_BYTES_PART];
    bool has_type, has_parts;
    cc_bytes raw;
} planned_frame;

typedef struct step {
    moment when;
    bool is_the_drivers; /* opens HTTP/3, and is no part of what the case tests */
    bool writes_stream;

    uint64_t stream;
    cc_bytes data; /* or a Version Negotiation packet's list */
    bool fin;

    packet_type type;
    header_changes changes;
    const planned_frame *frames;
    size_t frame_count;
    bool coalesces, updates_keys;
} step;

typedef struct script {
    const step *steps;
    size_t count;
    header_changes every[PACKET_TYPES]; /* to the driver's own packets */
    bool is_the_cases;                  /* the case has `steps` */
    bool speaks_http3, asks;            /* it asks if it writes to the request's stream */
    bool asks_for_head;
    bool resumes; /* it has a 0-RTT packet */
} script;

script script_prepare(cc_plan *preparing, const cc_value *test_case, bool tests_client);
/* The steps of an ordinary request. */
enum { ORDINARY_STEPS = 4 };
extern const step ordinary_steps[ORDINARY_STEPS];

#endif
