/* What a connection does with the target's packets and frames. */
#ifndef QUIC_RECEIVING_H
#define QUIC_RECEIVING_H

#include "connection.h"

void receive_datagram(connection *c, cc_bytes datagram);

#endif
