#ifndef STREAM_OBSERVATION_H
#define STREAM_OBSERVATION_H

#include "answers.h"

cc_value *request_value(const deed *taken);
void observe_conduct(cc_exchange *exchange, const conduct *seen);
void observe_responses(cc_exchange *exchange, const answers *got);
/* With a note of the stream's lawful readings, to hold the faults against. */
void observe_faults(cc_exchange *exchange, const verdict *found, cc_bytes stream);

#endif
