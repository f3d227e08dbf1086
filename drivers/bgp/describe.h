/* What a router sent, as values of an observation. A part of the wrong size is shown in hex. */
#ifndef BGP_DESCRIBE_H
#define BGP_DESCRIBE_H

#include "message.h"

cc_value *describe_open(cc_bytes body);
/* All that the UPDATE says of one of its routes. */
cc_value *describe_route(cc_bytes body, prefix route, size_t as_width);
/* Only the part that every router must send alike on this kind of link. */
cc_value *describe_fixed_part(cc_bytes body, prefix route, link_kind link);

#endif
