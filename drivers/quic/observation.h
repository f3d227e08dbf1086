/* What a connection's end says about the target. */
#ifndef QUIC_OBSERVATION_H
#define QUIC_OBSERVATION_H

#include "connection.h"

/* Whether a server closed with CONNECTION_REFUSED. */
bool claims_to_be_busy(const connection *c);
/* Whether the target has given its whole answer. */
bool has_answered(const connection *c);
/* Whether that answer is to take the handshake, and to respond to the request if there is one. */
bool has_succeeded(const connection *c);
/* Whether it has said enough for an answer, should it now stay silent. */
bool has_spoken(const connection *c);
/* Whether an unchanged handshake has not got as far as the first step. */
bool missed_its_steps(const connection *c);
/* Whether the case needs 0-RTT, and the server offers or takes none. */
bool lacks_early_data(const connection *c);
/* Why the connection says nothing about the case, taking it as ended; NULL if it does. */
const char *why_inconclusive(const connection *c);
void observe_connection(connection *c);

#endif
