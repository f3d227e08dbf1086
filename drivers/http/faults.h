/* What is wrong with a response, whatever the case expects of it. */
#ifndef HTTP_FAULTS_H
#define HTTP_FAULTS_H

#include "answer.h"
#include "request.h"

void find_faults(cc_exchange *exchange, const request *sent, const answer *given);
/* As in "Sun, 06 Nov 1994 08:49:37 GMT". */
bool is_fixed_date(cc_bytes value);
bool is_entity_tag(cc_bytes value);

#endif
