/* A case's keys, turned into the messages with which one of the driver's speakers opens a session.
 */
#ifndef BGP_SPEAKER_H
#define BGP_SPEAKER_H

#include "message.h"
#include "source.h"

enum { DEFAULT_HOLD_TIME = 90 };

typedef struct {
    cc_bytes after_open;      /* the answer to the router's OPEN */
    cc_bytes after_keepalive; /* the answer to its first KEEPALIVE */
    offer offered;
    bool notifies; /* it sends a NOTIFICATION, so a close needs no other reason */
} speaker;

speaker write_speaker(source in, node self, uint32_t as, family_set families);
/* Those of `messages` that are for this state of the router. */
void put_extra_messages(writer *out, source in, const char *state);

#endif
