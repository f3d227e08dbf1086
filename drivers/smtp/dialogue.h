/* The client's side of a session. Replies are matched to requests by their order alone. A QUIT of
 * the driver's own ends it, and what comes ahead of that one's reply is a reply too many. */
#ifndef SMTP_DIALOGUE_H
#define SMTP_DIALOGUE_H

#include "mail.h"
#include "plan.h"
#include "reply.h"

/* Starts zeroed. */
typedef struct dialogue {
    const smtp_plan *plan;
    enum { AWAITS_GREETING, SENDING, SHAKING_HANDS, LEAVING, OVER } stage;
    cc_outcome outcome; /* once it is over */
    reply reply;

    size_t steps_sent, sent, answered; /* the last two are places in the stream */
    bool step_answered, in_message, data_refused, quit_sent, own_quit, half_closed;
    bool greeted, may_get_utf8;
    unsigned offered, ever_offered;

    /* The server had some freedom in cutting up the input, so replies may be out of step. */
    bool unsure;
    unsigned unasked;
    fault_kind blame_for_unasked;
    bool several_replies_to_a_step;
    /* A reply to the driver's QUIT is known as such only when no other follows. */
    cc_value *held_code, *held_lines;

    cc_value *codes, *replies;
    fault_list faults, faults_if_in_step;
    sent_mail mail;
} dialogue;

void dialogue_start(cc_exchange *exchange, dialogue *talk, const smtp_plan *what);
size_t dialogue_on_data(cc_exchange *exchange, dialogue *talk, cc_bytes data);
void dialogue_on_open(cc_exchange *exchange, dialogue *talk);
void dialogue_on_close(cc_exchange *exchange, dialogue *talk, cc_close_reason reason);
void dialogue_on_timer(cc_exchange *exchange, dialogue *talk);
/* Observes the replies so far, and frees them. */
void dialogue_end(cc_exchange *exchange, dialogue *talk);

#endif
