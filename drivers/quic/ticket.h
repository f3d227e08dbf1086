/* Resuming a session, which a 0-RTT packet needs (RFC 8446 sections 4.2.11 and 4.6.1). */
#ifndef QUIC_TICKET_H
#define QUIC_TICKET_H

#include "keys.h"

enum { PRE_SHARED_KEY = 41, EARLY_DATA = 42 };

/* Zeroed, there is none. */
typedef struct ticket {
    const suite *suite;
    secret key;
    writer identity;
    uint32_t age_add;
    uint64_t received_us;
} ticket;

/* Keeps a NewSessionTicket, if it allows early data. */
void ticket_take(ticket *kept, cc_bytes body, const suite *cipher, const secret *handshake,
                 cc_bytes transcript);
/* Appends the extensions that offer early data and the ticket. They must end the hello. */
void ticket_offer(const ticket *offered, writer *extensions);
/* Fills in the binder at the end of that hello's body. */
void ticket_bind(const ticket *offered, writer *hello);
void ticket_free(ticket *kept);

#endif
