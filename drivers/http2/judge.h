/* What is made of a finished case: judge.c is the oracle, and observation.c tells what happened. */
#ifndef HTTP2_JUDGE_H
#define HTTP2_JUDGE_H

#include "proxy.h"

typedef enum fate {
    LIVES,     /* it answered a last PING */
    IS_CLOSED, /* or answered in another protocol */
    HAS_LEFT,  /* closed after a GOAWAY with NO_ERROR, with nothing to complain of */
    IS_SILENT
} fate;

typedef struct outcome {
    const connection *link;
    fate fate;
    bool was_pinged, answered_early, by_proxy;
    size_t streams_before_error; /* whose responses had come when the case last waited */
    arrivals arrived;
} outcome;

void judge_outcome(cc_exchange *exchange, const outcome *seen);
void observe_outcome(cc_exchange *exchange, const outcome *seen);

#endif
