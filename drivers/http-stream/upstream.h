/* The driver as a proxy's upstream. upstream.c answers what the proxy passes on, or relay.c takes
 * it to a real origin; passed_on.c works out afterwards what of it was this case's.
 *
 * One case at a time holds a proxy's upstream, and ends with a request of the driver's own through
 * the proxy. So only a proxy's late retry can come from another case. Each reply is numbered, and a
 * request whose reply the client never got counts only if the case's stream accounts for it. */
#ifndef STREAM_UPSTREAM_H
#define STREAM_UPSTREAM_H

#include "answers.h"

/* One connection from the proxy. */
typedef struct peer {
    int channel;    /* 0 once it is closed */
    writer bytes;   /* without the driver's own requests */
    size_t read;    /* where the next request begins */
    bool invited;   /* that request has had its 100 (Continue) */
    bool withholds; /* that request is malformed, and its reply waits until the proxy is quiet */
    bool is_spent;  /* it is of no use to another case */
    bool is_deaf;   /* it has had its last reply, and what else comes on it is dropped */
    bool is_stray;  /* its bytes are another case's */
    size_t last_passed;
    /* In a real pair. */
    int onward; /* the channel to the origin; 0 once that is closed */
    size_t sent_on, sent_back;
    bool has_news; /* from the origin, which the proxy gets once that is quiet */
    writer origin_bytes;
    answers echoes;
} peer;

typedef struct passed {
    size_t peer, at;
    size_t end; /* 0 if it takes the rest of its connection's bytes */
    uint64_t digest;
    bool is_malformed, is_delivered;
    bool is_left_out; /* a retry, or another case's */
} passed;

typedef struct listed {
    message request;
    writer fields;
    deed taken;
    bool shows_body; /* the bytes tell which body the proxy meant */
} listed;

typedef struct upstream {
    cc_exchange *exchange;
    const plan *plan;
    uint64_t first_number;
    peer *peers;
    passed *requests;
    size_t peer_count, count;
    size_t scripted; /* responses sent, but for those to retries */
    writer relayed;  /* what the client got, if there is a script */
    bool relays, is_misread;
    /* What upstream_account() gives out. */
    listed *listed;
    deed *deeds;
} upstream;

/* Returns whether the case can begin; `out` is then set if the target is a proxy. If not, the case
 * is over, or TURN_TIMER says when to try again. */
bool upstream_take_turn(cc_exchange *exchange, const plan *what, upstream **out);
/* Closes the connections that another case could not use, and forgets all. */
void upstream_clear(upstream *self);
void upstream_free(upstream *self);

/* For a channel from FIRST_PEER on. No bytes stand for its close. Returns whether the case has
 * moved. */
bool upstream_hear(upstream *self, int channel, cc_bytes data);
void upstream_note_relayed(upstream *self, cc_bytes data);
bool upstream_withholds(const upstream *self);
void upstream_release(upstream *self);

/* Replaces the deeds in `seen` with the proxy's. Returns why that cannot be done, or NULL. */
const char *upstream_account(upstream *self, const answers *got, conduct *seen);
/* Adds the faults of malformed messages, and notes each connection's bytes as a case. */
void upstream_report(upstream *self, verdict *found);

/* The rest is between the three files. */
void relay_read(upstream *self, int channel, cc_bytes data);
bool relay_open(upstream *self, peer *from);
void relay_on(upstream *self, peer *from);
void relay_back(upstream *self, peer *to);
const char *relay_account(upstream *self, conduct *seen);
uint64_t digest_of(const message *request);
bool is_retry(const upstream *self, const passed *request);
void free_account(upstream *self);

#endif
