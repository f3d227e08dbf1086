/* The server's next hop, which takes all mail by SMTP or LMTP. The driver sends a marker message of
 * its own before the case's session, to drain what is left in the queue, and another after it. Once
 * that has come through, so has the case's mail. */
#ifndef SMTP_MAILBOX_H
#define SMTP_MAILBOX_H

#include "dialogue.h"

typedef struct mailbox mailbox;

/* Starts the dialogue once the queue is drained. */
mailbox *mailbox_new(cc_exchange *exchange, dialogue *talk, const smtp_plan *what);
/* Ends the case as the dialogue ended, once all mail is in. */
void mailbox_collect(cc_exchange *exchange, mailbox *box);

/* For every channel but SERVER, and for MAIL_TIMER. */
void mailbox_on_open(cc_exchange *exchange, mailbox *box, int channel);
size_t mailbox_on_data(cc_exchange *exchange, mailbox *box, int channel, cc_bytes data);
void mailbox_on_close(cc_exchange *exchange, mailbox *box, int channel);
void mailbox_on_timer(cc_exchange *exchange, mailbox *box);
void mailbox_free(cc_exchange *exchange, mailbox *box);

#endif
