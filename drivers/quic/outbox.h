/* Gives frames their header, with a case's changes, and joins packets into datagrams. */
#ifndef QUIC_OUTBOX_H
#define QUIC_OUTBOX_H

#include "connection.h"

/* Starts with only its connection. The last packet stays unsealed, since it may need padding. */
typedef struct outbox {
    connection *from;
    writer datagram, last_frames;
    header last;
    const step *last_origin;
    bool has_last;
    size_t least_size;
} outbox;

/* How many bytes of frames a packet of the driver's own may hold. */
size_t outbox_room(outbox *box, packet_type type);
/* `origin` is the case's step, or NULL. Returns the packet's number. */
uint64_t outbox_add(outbox *box, packet_type type, const step *origin, cc_bytes frames);
/* Sends what it holds, and is then as new. */
void outbox_send(outbox *box);

#endif
