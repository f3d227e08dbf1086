/* The client's side of TLS, as a layer of a channel. It verifies no certificate: a target is the
 * user's own server, and the cases are no secret. */
#ifndef ENGINE_TLS_FILTER_H
#define ENGINE_TLS_FILTER_H

#include "engine/conduit.h"

/* Steps in between a stream and its user, who gets on_open once the handshake is done. */
conduit *tls_filter_over(conduit *lower, const cc_tls *wanted);
/* What ALPN chose, until the filter is closed; or no bytes. */
cc_bytes tls_filter_protocol(const conduit *filter);

#endif
