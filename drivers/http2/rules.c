#include "rules.h"

#include "frame.h"
#include "kit/values.h"

#include <stdio.h>

typedef struct rule_text {
    const char *words;
    citation source;    /* with no section, that of the frame's type */
    const char *before; /* if there are any, these words and the frame's type come first */
} rule_text;

/* clang-format off */
#define MUST(...) .source = {.level = "MUST", .rfc = 9113, .section = __VA_ARGS__}
#define SHOULD(...) .source = {.level = "SHOULD", .rfc = 9113, .section = __VA_ARGS__}

static const rule_text texts[RULE_COUNT] = {
    [BAD_PREFACE] = {"an invalid connection preface", MUST("3.4", "7ce77214-105")},
    [SETTINGS_NOT_FIRST] = {"a first frame that is not SETTINGS", MUST("3.4")},
    [TOO_LARGE] = {"frame over the size limit", MUST("4.2", "5bc0eb01-260"), "a "},
    [WRONG_LENGTH] = {"frame of an impossible length", MUST("4.2", "5f9fc2be-180"), "a "},
    [ON_STREAM_ZERO] = {"frame on stream 0", MUST(NULL), "a "},
    [OFF_STREAM_ZERO] = {"frame on another stream than 0", MUST(NULL), "a "},
    [LONG_PADDING] = {"frame with more padding than payload", MUST(NULL), "a "},
    [BROKEN_BLOCK] = {"another frame in the middle of a field block", MUST("6.2", "ad635089-128")},
    [STRAY_CONTINUATION] = {"a CONTINUATION frame that continues nothing", MUST("6.10", "686a04bb-107")},
    [BAD_PUSH_SETTING] = {"a SETTINGS_ENABLE_PUSH that is neither 0 nor 1", MUST("6.5.2", "2ac98ecf-87")},
    [BAD_WINDOW_SETTING] = {"a SETTINGS_INITIAL_WINDOW_SIZE over 2^31-1", MUST("6.5.2", "081923a3-121")},
    [BAD_FRAME_SETTING] = {"a SETTINGS_MAX_FRAME_SIZE that is out of range", MUST("6.5.2", "aa93813f-88")},
    [NO_INCREMENT] = {"a WINDOW_UPDATE of 0 for the connection", MUST("6.9", "848faacf-218")},
    [WINDOW_TOO_LARGE] = {"a connection window that grows past 2^31-1", MUST("6.9.1", "1f03a297-140")},
    [UNDECODABLE] = {"a field block that cannot be decoded", MUST("4.3", "eb882290-96")},
    [ON_IDLE_STREAM] = {"frame on an idle stream", MUST("5.1", "90803a35-129"), "a "},
    [EVEN_STREAM] = {"a request on an even-numbered stream", MUST("5.1.1", "5b54b1ee-116")},
    [LOWER_STREAM] = {"a new stream with a lower number than an earlier one", SHOULD("5.1", "99cbdf61-180")},
    [CLIENT_PUSH] = {"a PUSH_PROMISE from the client", MUST("8.4", "cce72ff5-104")},

    [DATA_TOO_LARGE] = {"a DATA frame over the size limit", MUST("4.2", "5f9fc2be-180")},
    [WRONG_LENGTH_ON_STREAM] = {"frame of an impossible length", MUST("4.2", "5f9fc2be-180"), "a "},
    [NO_STREAM_INCREMENT] = {"a WINDOW_UPDATE of 0 for a stream", MUST("6.9", "848faacf-218")},
    [STREAM_WINDOW_TOO_LARGE] = {"a stream's window that grows past 2^31-1", MUST("6.9.1", "8933832a-59")},
    [AFTER_END_STREAM] = {"frame on a stream that the client has ended", MUST("5.1", "ab692b1a-173"), "a "},
    [TOO_MANY_STREAMS] = {"more open streams than its own limit", MUST("5.1.2", "6aca97e0-169")},

    [LINE_BREAK_IN_VALUE] = {"a NUL, CR or LF in a field's value", MUST("8.2.1", "a6a0eeaf-120")},
    [BAD_OCTET_IN_NAME] = {"a space, a control or a non-ASCII byte in a field's name", MUST("8.2.1", "83db4a3b-97")},
    [COLON_IN_NAME] = {"a colon inside a field's name", MUST("8.2.1", "323b8173-139")},
    [UPPER_CASE_NAME] = {"an upper-case letter in a field's name", MUST("8.2.1", "83db4a3b-97")},
    [SPACE_AROUND_VALUE] = {"white space at the start or end of a field's value", MUST("8.2.1", "b22115e3-85")},
    [TRANSFER_ENCODING] = {"a Transfer-Encoding field", MUST("8.2.2", "d691355f-90")},
    [CONNECTION_FIELD] = {"a connection-specific field", MUST("8.2.2", "d691355f-90")},
    [OTHER_TE] = {"a TE field that is not \"trailers\"", MUST("8.2.2", "c51a25ab-129")},
    [PSEUDO_IN_TRAILERS] = {"a pseudo-header field among its trailers", MUST("8.1", "1697f6c0-106")},
    [UNKNOWN_PSEUDO] = {"a pseudo-header field that is not defined for it", MUST("8.3", "1ba282c6-111")},
    [REPEATED_PSEUDO] = {"a repeated pseudo-header field", MUST("8.3", "24fec360-119")},
    [LATE_PSEUDO] = {"a pseudo-header field after a regular one", MUST("8.3", "09c7de1b-136")},
    [MISSING_PSEUDO] = {"a mandatory pseudo-header field missing", MUST("8.1.1", "fc8bc4a4-306")},
    [EMPTY_PATH] = {"an empty :path", MUST("8.3", "1ba282c6-111")},
    [INVALID_METHOD] = {"a :method that is not a token", MUST("8.3", "1ba282c6-111")},
    [INVALID_SCHEME] = {"a :scheme that is not a URI scheme", MUST("8.3", "1ba282c6-111")},
    [INVALID_PATH] = {"a :path that is not an absolute path", MUST("8.3", "1ba282c6-111")},
    [INVALID_STATUS] = {"a :status that HTTP/2 does not have", MUST("8.3.2")},
    [WRONG_CONNECT] = {"the wrong pseudo-header fields for CONNECT", MUST("8.5", "37858320-78")},
    [WRONG_CONTENT_LENGTH] = {"a Content-Length that is not the size of its DATA frames", MUST("8.1.1", "744c4559-179")},
    [UNENDED_TRAILERS] = {"a second HEADERS frame that does not end the stream", MUST("8.1", "b14652e6-227")},
    [MISPLACED_FRAME] = {"content or an end before its final header section", MUST("8.1")},
    [EMPTY_NAME] = {"an empty field name", SHOULD("8.2.1", "7ac0d074-195")},
    [NAME_NOT_A_TOKEN] = {"a delimiter in a field's name", SHOULD("8.2.1", "7ac0d074-195")},
    [CONTROL_IN_VALUE] = {"a control byte in a field's value", SHOULD("8.2.1", "7ac0d074-195")},
    [OTHER_HOST] = {"a Host that differs from its :authority", SHOULD("8.3.1", "9ef7a70c-147")},
    [USERINFO] = {"a user's name in its :authority", .source = {"SHOULD", 9110, "4.2.4", NULL}},

    [UNUSED_BITS] = {"frame with an unused flag or the reserved bit set", MUST("4.1"), "send a "},
    [NONZERO_PADDING] = {"frame whose padding is not zero", MUST(NULL), "send a "},
    [OFFERS_PUSH] = {"set SETTINGS_ENABLE_PUSH to 1", MUST("6.5.2", "e7ed93a9-40")},
    [UNWANTED_PUSH] = {"push to a client that has turned push off", MUST("6.6", "0b5dd853-83")},
    [NO_SIZE_UPDATE] = {"send no table size update after the client has lowered SETTINGS_HEADER_TABLE_SIZE", MUST("4.3.1", "b21233de-298")},
    [BEYOND_WINDOW] = {"send more DATA than the flow-control window allows", MUST("6.9.1", "e293c568-136")},
    [AFTER_OWN_END] = {"frame on a stream that it has ended or reset", MUST("5.1"), "send a "},
    [LOWER_STREAM_SERVED] = {"serve a new stream with a lower number than an earlier one", MUST("5.1.1", "5b54b1ee-116")},
    [RESET_ANSWERED] = {"answer a RST_STREAM with a RST_STREAM", MUST("5.4.2", "f630cd0a-76")},
    [PING_UNANSWERED] = {"leave a PING unanswered", MUST("6.7", "b94699ed-122")},
    [WRONG_PING_ACK] = {"send a PING reply that matches no PING", MUST("6.7", "b94699ed-122")},
    [SETTINGS_UNANSWERED] = {"leave a SETTINGS frame unacknowledged", MUST("6.5.3", "6e043d5d-94")},
    [EXTRA_SETTINGS_ACK] = {"acknowledge more SETTINGS frames than it got", MUST("6.5.3")},
    [LIVES_AFTER_ERROR] = {"keep the connection open after a GOAWAY with an error code", MUST("5.4.1", "717a9f47-83")},
    [DENIES_PROCESSING] = {"report as unprocessed a request that it has served", MUST("8.7", "6d29fa04-206")},
    [RAISES_LAST_STREAM] = {"raise the last stream's number in a second GOAWAY", MUST("6.8", "248a12dc-141")},
    [CONTENT_AFTER_HEAD] = {"send content in a response to HEAD", .source = {"MUST", 9110, "9.3.2", NULL}},
    [OTHER_REQUEST] = {"read another method or path than was sent", MUST("8.3.1")},
    [CONTENT_BY_BAD_LENGTH] = {"lose the content of a request whose Content-Length is not a number", MUST("8.1.1")},
    [OTHER_CONTENT] = {"read other content than the DATA frames hold", MUST("8.1")},
};
/* clang-format on */

void accuse(cc_exchange *exchange, const char *words, breach what, const char *harm)
{
    const rule_text *text = &texts[what.rule];
    const frame_kind *kind = kind_of(what.type);
    const citation *source = &text->source;
    char does[200];
    snprintf(does, sizeof does, "%s%s%s%s%s%s", words, *words ? " " : "",
             text->before ? text->before : "", text->before ? kind->name : "",
             text->before ? " " : "", text->words);
    host->fault(exchange, &(cc_rule){.rfc = source->rfc,
                                     .section = source->section ? source->section : kind->section,
                                     .level = source->level,
                                     .harm = harm,
                                     .does = does,
                                     .sentence = source->sentence,
                                     .restates = true});
}
