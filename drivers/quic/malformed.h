/* Tells a malformed HTTP/3 request by its header section (RFC 9114 section 4.1.2). */
#ifndef QUIC_MALFORMED_H
#define QUIC_MALFORMED_H

#include "encoding.h"

/* The rule that a server breaks by serving a request with these [name, value] pairs. NULL if it may
 * serve it, or if that is in doubt. */
const cc_rule *rule_against_serving(cc_plan *preparing, const cc_value *headers);

#endif
