/* A message's header section: the lines before the first empty one. */
#ifndef SMTP_HEADER_H
#define SMTP_HEADER_H

#include "faults.h"

cc_bytes header_of(cc_bytes content);
cc_bytes body_of(cc_bytes content);
/* It has fields and nothing else, and an empty line follows. */
bool has_sound_header(cc_bytes content);
/* A server wrote it about another message: it has a sign of that which the client did not send. */
bool is_notice(cc_bytes header, cc_bytes sent);

/* Copies a delivered header, with a * for each time and id that the server added, and judges what
 * it added. A field that is not in `sent` counts as added. */
void put_steady_header(writer *out, cc_bytes header, cc_bytes sent, fault_list *found);

#endif
