/* The top layer of a channel: it delivers a conduit's events to the driver, and records them.
 * channel_open.c makes the layers below from the names that a driver gives. */
#ifndef ENGINE_CHANNEL_H
#define ENGINE_CHANNEL_H

#include "engine/conduit.h"
#include "engine/exchange.h"

typedef struct channel {
    cc_exchange *exchange;
    int number;
    conduit *lower;
    buffer input; /* that the driver has not yet used */
    bool listens, half_closed, has_tls;
    bool is_served;           /* it came from the listener that the exchange holds */
    bool in_callback, closed; /* a channel closed in its own callback is freed after it */
} channel;

/* Replaces the exchange's channel of that number. Set `lower` next. */
channel *channel_add(cc_exchange *exchange, int number);
conduit_user channel_as_user(channel *open);
void channel_fill_openers(cc_host *host);

#endif
