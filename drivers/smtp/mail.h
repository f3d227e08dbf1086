/* The messages that a case sent, and those that the server delivered. */
#ifndef SMTP_MAIL_H
#define SMTP_MAIL_H

#include "faults.h"
#include "request.h"

enum { MOST_MESSAGES = 256 };

/* Starts zeroed. */
typedef struct sent_mail {
    size_t accepted;    /* as the server's replies have it */
    size_t whole;       /* those of them that the client had ended */
    writer contents;    /* of those, each behind its length */
    writer chunks;      /* of the one under way */
    bool is_unclear;    /* the server took a BDAT line that the driver does not read as one */
    bool had_seven_bit; /* a MAIL did not declare 8-bit content */
} sent_mail;

/* For each request, with the code of its reply. */
void sent_mail_follow(sent_mail *sent, const request *asked, int code);
void sent_mail_free(sent_mail *sent);

/* Starts zeroed. */
typedef struct delivery {
    writer sender, content;
    writer recipients; /* each behind its length */
} delivery;

enum { LENGTH_WIDTH = 4 };

void delivery_free(delivery *done);

/* Observes `mail`, and adds its faults. It reorders the deliveries. `stream` is all that the client
 * sent. */
void observe_mail(cc_exchange *exchange, delivery *all, size_t count, const sent_mail *sent,
                  cc_bytes stream, fault_list *found);

#endif
