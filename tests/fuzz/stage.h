/* A host for one exchange, with no sockets and a clock that moves only when a timer fires.
 * It is linked in place of the engine's exchange.c and channel.c. */
#ifndef FUZZ_STAGE_H
#define FUZZ_STAGE_H

#include "engine/plan.h"

void stage_begin(const cc_plan *plan, const json_t *settings, bool recording);
/* These two first let time pass until the driver has that channel open. */
void stage_receive(int channel, cc_bytes data);
void stage_close(int channel, cc_close_reason reason);
/* False if the exchange is over, or no timer is due within the driver's time limit. */
bool stage_fire_timer(void);
/* Checks what the driver observed. */
void stage_end(void);

#endif
