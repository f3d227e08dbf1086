/* One reply as an element of `responses`. It is written as text, since a tree of values would cost
 * several times the exchange itself. */
#ifndef DNS_RESPONSE_H
#define DNS_RESPONSE_H

#include "dns.h"

/* Also accuses the target of the rules that the reply breaks. `reported` is for judge_reply(). */
void write_response(writer *out, cc_exchange *exchange, const dns_case *test, const query *asked,
                    cc_bytes wire, uint32_t *reported);

#endif
