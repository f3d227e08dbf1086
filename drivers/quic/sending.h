/* What a connection sends and when: the handshake, acknowledgments, and a case's steps. */
#ifndef QUIC_SENDING_H
#define QUIC_SENDING_H

#include "connection.h"

void send_what_is_due(connection *c);
/* For the connection's timer. */
void send_again(connection *c);
void send_goodbye(connection *c);

#endif
