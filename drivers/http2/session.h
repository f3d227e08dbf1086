/* One case on one target: sending its steps, and learning when the server is done with them.
 *
 * A PING follows the last frame. Once that and all responses have come, a second PING shows that no
 * error was still on its way. Only where a stream stays open must silence be proved. */
#ifndef HTTP2_SESSION_H
#define HTTP2_SESSION_H

#include "../http-stream/silence.h"
#include "judge.h"
#include "plan.h"

enum { LINGER_TIMER = TURN_TIMER + 1 };

typedef struct session {
    const h2_plan *plan;
    const script *script;
    size_t next_step;
    awaiting wait;
    bool owes_size;
    connection link;
    outcome seen;
    size_t arrivals; /* of bytes, since the last step, answer or silence */
    uint64_t first_arrival_us;
    bool is_inside_frame;
    size_t own_pings;
    bool is_quiet;     /* silence was proved after the last frame of the case, or the GOAWAY */
    bool is_last_ping; /* nothing else is awaited */
    bool has_ended;    /* only a last control is awaited */
    silence proof;
    upstream *upstream; /* NULL unless the target is a proxy */
} session;

void send_opening(cc_exchange *exchange, session *state);
/* Returns how many bytes it used. */
size_t read_frames(cc_exchange *exchange, session *state, cc_bytes data);
void on_progress(cc_exchange *exchange, session *state);
void on_silence(cc_exchange *exchange, session *state);
void end_case(cc_exchange *exchange, session *state, fate how);

#endif
