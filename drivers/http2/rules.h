/* The rules of RFC 9113 and RFC 7541 that the driver can see broken, by either side. */
#ifndef HTTP2_RULES_H
#define HTTP2_RULES_H

#include "../http-stream/traits.h"

typedef enum rule {
    NO_RULE,
    /* Connection errors. */
    BAD_PREFACE,
    SETTINGS_NOT_FIRST,
    TOO_LARGE,
    WRONG_LENGTH,
    ON_STREAM_ZERO,
    OFF_STREAM_ZERO,
    LONG_PADDING,
    BROKEN_BLOCK,
    STRAY_CONTINUATION,
    BAD_PUSH_SETTING,
    BAD_WINDOW_SETTING,
    BAD_FRAME_SETTING,
    NO_INCREMENT,
    WINDOW_TOO_LARGE,
    UNDECODABLE,
    ON_IDLE_STREAM,
    EVEN_STREAM,
    LOWER_STREAM,
    CLIENT_PUSH,
    /* Stream errors. */
    DATA_TOO_LARGE,
    WRONG_LENGTH_ON_STREAM,
    NO_STREAM_INCREMENT,
    STREAM_WINDOW_TOO_LARGE,
    AFTER_END_STREAM,
    TOO_MANY_STREAMS,
    /* Malformed messages, the most telling first. */
    LINE_BREAK_IN_VALUE,
    BAD_OCTET_IN_NAME,
    COLON_IN_NAME,
    UPPER_CASE_NAME,
    SPACE_AROUND_VALUE,
    TRANSFER_ENCODING,
    CONNECTION_FIELD,
    OTHER_TE,
    PSEUDO_IN_TRAILERS,
    UNKNOWN_PSEUDO,
    REPEATED_PSEUDO,
    LATE_PSEUDO,
    MISSING_PSEUDO,
    EMPTY_PATH,
    INVALID_METHOD,
    INVALID_SCHEME,
    INVALID_PATH,
    INVALID_STATUS,
    WRONG_CONNECT,
    WRONG_CONTENT_LENGTH,
    UNENDED_TRAILERS,
    MISPLACED_FRAME,
    EMPTY_NAME,
    NAME_NOT_A_TOKEN,
    CONTROL_IN_VALUE,
    OTHER_HOST,
    USERINFO,
    /* What only a server is held to. Their words are whole. */
    UNUSED_BITS,
    NONZERO_PADDING,
    OFFERS_PUSH,
    UNWANTED_PUSH,
    NO_SIZE_UPDATE,
    BEYOND_WINDOW,
    AFTER_OWN_END,
    LOWER_STREAM_SERVED,
    RESET_ANSWERED,
    PING_UNANSWERED,
    WRONG_PING_ACK,
    SETTINGS_UNANSWERED,
    EXTRA_SETTINGS_ACK,
    LIVES_AFTER_ERROR,
    DENIES_PROCESSING,
    RAISES_LAST_STREAM,
    CONTENT_AFTER_HEAD,
    OTHER_REQUEST,
    OTHER_CONTENT,
    CONTENT_BY_BAD_LENGTH,
    RULE_COUNT
} rule;

enum {
    FIRST_STREAM_ERROR = DATA_TOO_LARGE,
    FIRST_MALFORMATION = LINE_BREAK_IN_VALUE,
    FIRST_OF_SERVERS = UNUSED_BITS
};

/* A rule, and the frame that broke it. Zeroed if there is none. */
typedef struct breach {
    rule rule;
    uint8_t type;
    uint32_t stream;
} breach;

static inline bool is_connection_error(rule broken)
{
    return broken != NO_RULE && (int)broken < FIRST_STREAM_ERROR;
}

/* Either may be NO_RULE. */
static inline rule more_telling(rule one, rule other)
{
    return !one || (other && other < one) ? other : one;
}

/* Accuses the target in `words`, which the rule's own follow. */
void accuse(cc_exchange *exchange, const char *words, breach what, const char *harm);

#endif
