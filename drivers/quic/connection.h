/* One QUIC connection to or from the target.
 *
 * No library does this part, since none sends a wrong packet or goes on after one. It has what a
 * short exchange on a local link needs: a fixed window stands in for congestion control. */
#ifndef QUIC_CONNECTION_H
#define QUIC_CONNECTION_H

#include "plan.h"
#include "space.h"
#include "streams.h"
#include "tls.h"

enum { SPACES = 3 };

typedef struct connection_id {
    uint8_t data[UINT8_MAX];
    size_t size;
} connection_id;

/* The target's CONNECTION_CLOSE. */
typedef struct farewell {
    bool by_application;
    uint64_t code;
    writer reason;
} farewell;

typedef struct connection {
    cc_exchange *exchange;
    const plan *plan; /* NULL unless the connection is open */
    int number;       /* of its channel and of its timer */

    connection_id source, destination, original;
    connection_id other_source, other_destination; /* a case's changed ids are starts of these */
    uint64_t destination_sequence;
    writer token; /* from a Retry */
    packet_keys keys_in[PACKET_TYPES], keys_out[PACKET_TYPES];
    space spaces[SPACES];
    writer owed; /* frames for the next 1-RTT packet */
    bool owes_full_datagram;
    uint64_t round_trip_us, deviation_us;
    unsigned timeouts; /* since the last acknowledgment */
    bool timer_runs;

    tls tls;
    streams streams;

    size_t next_step, step_done; /* and how much of its data is sent */
    bool has_played;             /* a step of the case's has gone out */
    bool has_said_goodbye;       /* and one held a CONNECTION_CLOSE */
    bool is_quiet;               /* the target has been quiet since the last step */
    bool awaits_settings;
    uint64_t probe_below; /* 0, or one more than the number of the probe */

    /* The ids of the last packet that may draw Version Negotiation. */
    connection_id asked_source, asked_destination;
    unsigned askings; /* how often those have been new */
    bool negotiated, negotiated_with_wrong_ids;
    text_set replies; /* frames with which the target answers a case's */
    bool short_path_response;

    /* Why our side may be unable to go on. A close may still come, but silence proves nothing. */
    const char *doubt;
    unsigned progress; /* counts Retry, handshake messages, steps and the response, but not ACKs */
    bool heard;        /* a packet from the target has decrypted */
    bool retried;      /* the server sent a Retry */
    bool confirmed;    /* the target has said that the handshake succeeded */
    bool closed;       /* it sent CONNECTION_CLOSE */
    bool reset;        /* it sent a stateless reset */
    farewell farewell;
} connection;

static inline cc_bytes id_bytes(const connection_id *id)
{
    return (cc_bytes){id->data, id->size};
}

static inline space *space_for(connection *c, packet_type type)
{
    return &c->spaces[type == INITIAL ? 0 : type == HANDSHAKE ? 1 : 2];
}

/* `resumed` is NULL, or a ticket that outlives the connection. */
void connection_open(connection *c, cc_exchange *exchange, int number, const plan *what,
                     const ticket *resumed);
/* Tells a server to forget the connection, and frees it. Does nothing to one that is not open. */
void connection_close(connection *c);

/* Asks for an acknowledgment, which shows that the target still has the connection, and has sent
 * whatever it had ready before. Unless `anew`, one for an earlier probe will do. */
void connection_probe(connection *c, bool anew);
/* Whether a probe or a step still lacks its acknowledgment. */
bool connection_may_have_lost(const connection *c);
bool connection_probe_answered(const connection *c);
/* Sends the steps that waited for the target to fall quiet. False if none did. */
bool connection_go_on(connection *c);
/* How long an acknowledgment may take. */
uint64_t connection_patience_us(const connection *c);

void connection_set_id(connection_id *id, cc_bytes bytes);
void connection_set_keys(connection *c, packet_type type, const suite *cipher,
                         const secret_pair *traffic);
void connection_set_initial_keys(connection *c, cc_bytes destination);
/* Keeps the first reason. */
void connection_doubt(connection *c, const char *reason);

#endif
