/* One QUIC connection to or from the target. ngtcp2 does its packets, loss recovery and Retry. */
#ifndef QUIC_CONNECTION_H
#define QUIC_CONNECTION_H

#include "compat.h"
#include "http3.h"
#include "tls.h"

typedef struct connection {
    cc_exchange *exchange;
    const plan *plan; /* NULL unless the connection is open */
    int number;       /* of its channel and of its timer */
    ngtcp2_conn *conn;
    ngtcp2_path_storage path;
    ngtcp2_cid source_id, original_id;
    tls tls;
    http3 http3;

    /* Why our side may be unable to go on. A close may still come, but silence proves nothing. */
    const char *doubt;
    unsigned progress; /* counts Retry, handshake messages and the response, but not ACKs */
    bool retried;      /* the server sent a Retry */
    bool finish_sent;  /* our side of the handshake has gone out whole */
    bool confirmed;    /* the target has said that the handshake succeeded */
    bool closed;       /* it sent CONNECTION_CLOSE */
    bool reset;        /* it sent a stateless reset */
    bool broken;       /* ngtcp2 takes no more calls */
} connection;

void connection_open(connection *c, cc_exchange *exchange, int number, const plan *what);
void connection_receive(connection *c, cc_bytes datagram);
void connection_on_timer(connection *c);
/* Tells a server to forget the connection, and frees it. Does nothing to one that is not open. */
void connection_close(connection *c);

/* Keeps the first reason. */
void connection_doubt(connection *c, const char *reason);

#endif
