/* A case, as the bytes that go to the server and the places where the client waits. */
#ifndef SMTP_PLAN_H
#define SMTP_PLAN_H

#include "kit/values.h"

enum { SERVER, MARKER, FIRST_PEER, PEER_CHANNELS = CC_MAX_CHANNELS - FIRST_PEER };
enum { DIALOGUE_TIMER, MAIL_TIMER };

typedef enum step_kind { LINE, PIPELINE, RAW, CHUNK, STARTTLS, STEP_KINDS } step_kind;

/* One write. */
typedef struct step {
    step_kind kind;
    size_t end; /* in the stream */
} step;

/* The parts of the observation that are there only on request. */
enum { CODES = 1, UNASKED = 2, REPLIES = 4, GREETING = 8, EXTENSIONS = 16, MAIL = 32, SYNTAX = 64 };

typedef struct smtp_plan {
    cc_bytes stream;
    unsigned observed;
    unsigned judged; /* by the case's own `expect` */
    size_t step_count;
    step steps[];
} smtp_plan;

const void *prepare(cc_plan *making, const cc_value *test_case);

#endif
