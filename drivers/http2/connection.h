/* One connection, as a bystander reads the bytes of both sides. sent.c reads the client's and
 * received.c the server's. So a frame means the same whether a case spells it out or in hex. */
#ifndef HTTP2_CONNECTION_H
#define HTTP2_CONNECTION_H

#include "../http-stream/answers.h"
#include "frame.h"
#include "section.h"

enum { MOST_STREAMS = 2048, MOST_LISTED = 16, MOST_DECODED = 4 << 20 };
/* A decoder may have limits of its own, and libnghttp2's are not the RFC's. */
enum { MOST_JUDGED_BLOCK = 1 << 15 };

#define OWN_PING "cornerca"

/* One that the client opened, as the rules allow it to. */
typedef struct stream {
    uint32_t id;
    /* The request. Its first flaw is `provable` unless a response may have come before it. */
    writer method, path, fields, body; /* the body up to SHOWN_BODY */
    uint64_t body_size;
    int64_t stated_size; /* or -1 */
    bool has_head, has_bad_length, is_sent, is_cancelled;
    bool is_awaited; /* the server fell quiet without a response after the request's last frame */
    bool was_idle_at_cancel; /* so only the client's RST_STREAM can have caused the server's */
    rule flaw;
    bool flaw_is_provable, flaw_is_in_head;
    /* The response. */
    answer reply;
    uint64_t size;
    int64_t stated_reply_size; /* or -1 */
    bool is_reset, is_refused; /* the second only by a reset that is an error */
    int64_t credit;            /* its window, less the initial size */
} stream;

typedef struct reset {
    uint32_t stream, code;
} reset;

/* Begins with connection_begin(). */
typedef struct connection {
    stream *streams; /* by rising id */
    size_t stream_count;
    int64_t window; /* for the server's DATA */

    framing client;
    writer unread; /* the client's bytes that make no whole frame yet */
    bool has_magic, sent_goaway;
    nghttp2_hd_inflater *client_decoder;
    size_t client_decoded;
    breach fatal, minor; /* the client's first connection error, and its first stream error */
    bool is_lost;        /* there is no telling how a server reads what follows */
    bool is_odd;         /* the RFC leaves the answer free */
    settings *asked;     /* the client's, at first and after each of its SETTINGS frames */
    size_t asked_count;
    writer pings; /* the payloads that await a reply */

    framing server;
    nghttp2_hd_inflater *server_decoder;
    size_t server_decoded;
    settings offered;
    size_t settings_due; /* the server's frames that the client has not acknowledged */
    writer pings_due;
    size_t answers;      /* final responses and resets, on the streams that the client opened */
    bool answered_fatal; /* with HEADERS, on the stream of the client's connection error */
    size_t acks, ping_replies, own_ping_replies;
    bool has_lower_table; /* since its last field block */
    bool has_pushed, has_goaway;
    uint32_t goaway_code, last_stream;
    reset resets[MOST_LISTED]; /* those that are errors, one for a stream */
    size_t reset_count;
    breach faults[MAX_FAULTS];
    size_t fault_count;
    const char *trouble; /* why nothing more can be learnt; or NULL */
} connection;

void connection_begin(connection *link);
void connection_free(connection *link);
/* NULL if the client has not opened it. */
stream *stream_of(const connection *link, uint32_t id);
bool is_idle(const connection *link, uint32_t id);
/* The server may go by any value that it has been sent since the last that it acknowledged. */
int64_t kindest_setting(const connection *link, int id);
/* How much DATA the server may still send on it. */
int64_t room_on(const connection *link, const stream *open);
/* Neither side has reset it, and the server has not ended it. */
bool is_unfinished(const stream *open);
/* Whether a frame of the driver's own would be read as one. */
bool is_between_frames(const connection *link);
bool owes_ack(const connection *link);
bool has_failed(const connection *link);
/* Whether the client has broken a rule, or may have. */
bool is_at_fault(const connection *link);
void add_fault(connection *link, breach what);

void read_sent(connection *link, cc_bytes bytes);
/* Adds the client's errors that show only once the server has sent all it will. */
void add_late_breaches(connection *link);
/* Reads one frame, so that it makes no difference which came together. Returns its size, or 0. */
size_t read_received(connection *link, cc_bytes data);

#endif
