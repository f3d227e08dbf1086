/* One case on one target: its queries in order, each after the reply to the last unless it is
 * pipelined. */
#ifndef DNS_EXCHANGE_H
#define DNS_EXCHANGE_H

#include "dns.h"

typedef struct {
    const dns_case *test;
    size_t sent, answered;
    bool paused;       /* a part of query `sent` has gone */
    writer responses;  /* JSON, without its last bracket */
    uint32_t reported; /* of the rules */
    writer early;      /* replies that have overtaken another on the connection, as framed */
    writer stray;      /* a datagram with an unknown id, which counts only if no better one comes */
    bool has_stray;
    bool datagrams_open, probe_open;
    unsigned probes_answered; /* while the current query waits */
} dialogue;

void dialogue_start(cc_exchange *exchange, const void *prepared);
size_t dialogue_on_data(cc_exchange *exchange, int channel, cc_bytes data);
void dialogue_on_timer(cc_exchange *exchange, int timer);
void dialogue_on_end(cc_exchange *exchange);

#endif
