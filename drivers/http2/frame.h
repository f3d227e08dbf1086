/* The frame layer of RFC 9113: cutting frames out of bytes, and the rules that need no streams. */
#ifndef HTTP2_FRAME_H
#define HTTP2_FRAME_H

#include "kit/wire.h"
#include "rules.h"

#define CLIENT_MAGIC "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"

/* clang-format off */
enum { DATA, HEADERS, PRIORITY, RST_STREAM, SETTINGS, PUSH_PROMISE, PING, GOAWAY, WINDOW_UPDATE,
       CONTINUATION, FRAME_TYPES };
enum { END_STREAM = 1, ACK = 1, END_HEADERS = 4, PADDED = 8, HAS_PRIORITY = 0x20 };
enum { HEADER_TABLE_SIZE = 1, ENABLE_PUSH, MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE,
       MAX_FRAME_SIZE, MAX_HEADER_LIST_SIZE, SETTING_IDS };
/* clang-format on */
enum { NO_ERROR = 0, FLOW_CONTROL_ERROR = 3, REFUSED_STREAM = 7, ERROR_CODES = 14 };
enum { FRAME_HEADER = 9, PING_SIZE = 8, PRIORITY_SIZE = 5 };
enum { FIRST_TABLE_SIZE = 4096, FIRST_FRAME_SIZE = 1 << 14, FIRST_WINDOW = 65535 };
enum { LARGEST_FRAME = (1 << 24) - 1, LARGEST_31_BITS = INT32_MAX };

/* Each is indexed by its number, and has NULL where there is none. */
extern const char *const error_names[ERROR_CODES];
extern const char *const setting_names[SETTING_IDS];

typedef struct frame_kind {
    const char *name, *section;
    uint8_t flags;
    enum { ANY_STREAM, NOT_ZERO, ONLY_ZERO } streams;
    uint8_t least_size, exact_size; /* 0 if any will do */
} frame_kind;

typedef struct frame {
    uint8_t type, flags;
    bool has_reserved_bit;
    uint32_t stream;
    cc_bytes payload;
    /* Set by check_frame(): the payload without the fields around its data, and its padding. */
    cc_bytes content, padding;
} frame;

typedef struct settings {
    uint32_t of[SETTING_IDS];
} settings;

/* What one side has sent so far. */
typedef struct framing {
    size_t frames;
    frame opener; /* of the field block, without its bytes */
    bool is_in_block;
    writer block; /* whole, once check_frame() has ended it */
} framing;

/* No limit is UINT32_MAX. */
extern const settings first_settings;

/* Any unknown type has a kind too. */
const frame_kind *kind_of(uint8_t type);
/* Fails `in` if the frame has not all come. */
frame take_frame(reader *in);
/* A negative length stands for the true one. */
void put_frame(writer *out, const frame *header, int64_t length, cc_bytes payload);
/* The rule that the side's next frame breaks, if any. */
rule check_frame(framing *side, frame *next, uint32_t size_limit);
bool ends_block(const frame *checked);
rule apply_settings(settings *into, cc_bytes payload);

#endif
