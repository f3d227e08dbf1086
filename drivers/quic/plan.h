/* A case, checked and encoded once for all targets. */
#ifndef QUIC_PLAN_H
#define QUIC_PLAN_H

#include "fields.h"
#include "script.h"

typedef struct plan {
    bool tests_client;
    bool changes_tested_party; /* asks for what only the target itself could send */
    bool sends_retry_request;
    bool wants_ticket;
    field_set hello; /* changes to our ClientHello, or ServerHello and EncryptedExtensions */
    field_set retry; /* further ones to our second ClientHello, or those to our request for it */
    script script;
    const cc_rule *against_serving; /* NULL unless the request is known to be malformed */
} plan;

const void *plan_prepare(cc_plan *preparing, const cc_value *test_case);
/* The same exchange as `tested`, with nothing changed. */
const plan *plan_control(const plan *tested);
/* An unchanged handshake that waits for a session ticket. */
const plan *plan_for_ticket(void);

#endif
