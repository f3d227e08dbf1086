/* A case, turned into the octets that the driver's own speakers send. */
#ifndef BGP_SCRIPT_H
#define BGP_SCRIPT_H

#include "speaker.h"
#include "topology.h"

/* The connections of a case; each is also a channel. The last two are the ends of the session
 * between R2 and R3, which the driver relays. It speaks on the others. */
typedef enum {
    R1_TO_R2,
    RIVAL_TO_R2,
    MARKER_TO_R2,
    MARKER_TO_R3,
    LISTENER_TO_R2,
    R3_TO_R2,
    R2_TO_R3,
    SESSION_COUNT,
    SPEAKER_COUNT = R3_TO_R2
} session_id;

/* The routers settle after each turn. */
typedef struct {
    session_id session;
    cc_bytes messages;
} turn;

enum { MAX_LATER_TURNS = 4, MAX_TURNS = 3 + MAX_LATER_TURNS };

typedef struct {
    topology nodes;
    family_set families;
    speaker speakers[SPEAKER_COUNT];
    speaker external_marker; /* for targets on which the marker peer cannot be a client */
    turn turns[MAX_TURNS];
    size_t turn_count;
    prefix observed;
    bool r2_originates;
    bool asks_for_offer; /* it has `if_offered` */
    uint64_t wait_ms;
    /* The body of R1's UPDATE, if the case has no `expect` and nothing else decides its answer. */
    cc_bytes update_to_judge;
} script;

const script *write_script(cc_plan *plan, const cc_value *test_case);

#endif
