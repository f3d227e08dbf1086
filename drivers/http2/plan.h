/* A case, as steps whose bytes are ready but for what depends on the server's settings. */
#ifndef HTTP2_PLAN_H
#define HTTP2_PLAN_H

#include "../http-stream/plan.h"
#include "connection.h"

typedef enum awaiting { NOTHING, GREETING, RESPONSES, QUIET, CLOSE, LAST_WORD } awaiting;

typedef struct step {
    awaiting wait; /* NOTHING if it sends */
    bool is_raw;   /* the payload is all that it sends */
    frame header;
    int64_t length; /* or -1 */
    cc_bytes payload;
    bool opens_block; /* with fields that the driver encoded, which begin at `block_at` */
    size_t block_at;
    /* Each -1, or how far past the server's limit to go. */
    int64_t over_frame_size, over_stream_limit;
} step;

typedef struct script {
    step *steps;
    size_t count;
} script;

typedef struct h2_plan {
    script in_clear, over_tls; /* they differ in :scheme */
    bool has_preface, needs_tls, opens_many_streams;
    cc_bytes preface;
    const char *alpn;
    plan for_upstream; /* the case as http-stream's upstream needs to know it */
} h2_plan;

const void *prepare_frames(cc_plan *making, const cc_value *test_case);
bool mutate_frames(cc_plan *making, cc_value *mutant, const cc_value *other);
bool has_few_waits(const void *prepared);

/* In steps.c. */
void put_opening(writer *out, const h2_plan *what);
/* `owes_size` says whether a field block must first bring the table within the server's limit.
 * Returns false if the server's limits leave no way to send the step. */
bool put_step(writer *out, const step *next, const settings *offered, bool *owes_size);
cc_bytes reproduce_frames(cc_plan *making, const void *prepared);

#endif
