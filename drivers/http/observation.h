#ifndef HTTP_OBSERVATION_H
#define HTTP_OBSERVATION_H

#include "answer.h"
#include "request.h"

void observe_answer(cc_exchange *exchange, const request *sent, const answer *given);

#endif
