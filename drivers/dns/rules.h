/* The rules by which a reply accuses its server, with no `expect` and no other target. They say
 * nothing of a reply to a query that is itself no sound message. */
#ifndef DNS_RULES_H
#define DNS_RULES_H

#include "dns.h"
#include "faults.h"

typedef struct {
    const dns_case *test;
    const query *asked;
    const message *reply;
    fault_set faults;
} judged;

/* `reported` starts at 0 for a case, so that its replies report each rule once. */
void judge_reply(cc_exchange *exchange, const judged *given, uint32_t *reported);
void judge_headless_reply(cc_exchange *exchange, const query *asked, uint32_t *reported);

#endif
