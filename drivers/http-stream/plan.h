/* A case, with what its stream leads one to wait for. */
#ifndef STREAM_PLAN_H
#define STREAM_PLAN_H

#include "kit/values.h"
#include "message.h"

/* No case may hold this, so a request that does is the driver's own. */
#define OWN_PATH "/cornercase-"
#define OWN_REQUEST(name)                                                                          \
    "GET " OWN_PATH name " HTTP/1.1\r\nHost: example.test\r\nConnection: close\r\n\r\n"
#define LAST_REQUEST OWN_REQUEST("last")
#define CONTROL_REQUEST OWN_REQUEST("control")
/* What an echo application says of one. */
#define OWN_ECHO "Echo-Method: 474554\r\nEcho-Target: 2f636f726e6572636173652d\r\nEcho-Length: 0"

enum { MAX_REQUESTS = 1000, CONTENT_SIZE = 20000 };

typedef struct piece {
    cc_bytes bytes;
    size_t answers_due; /* once this piece and those before it are sent */
} piece;

typedef struct plan {
    cc_bytes stream; /* all pieces */
    piece *pieces;
    size_t piece_count;
    size_t request_count; /* whole ones */
    cc_bytes heads;       /* for each request that begins: 1 if it is HEAD */
    trait_set traits;     /* of all requests */
    bool ends_whole, stops_short;
    cc_bytes with_last_request; /* for a stream so plain that no added request can disturb it */
    cc_bytes *script;
    size_t script_count;
    bool upstream_closes;
    bool serves_content; /* the upstream answers GET /content with CONTENT_SIZE bytes */
} plan;

/* Reads `upstream` and `upstream_closes`. */
void plan_script(cc_plan *making, const cc_value *test_case, plan *made);
void refuse_own_path(cc_plan *making, const char *key, cc_bytes text);
void allow_any_answer(cc_plan *making);

const void *prepare(cc_plan *making, const cc_value *test_case);
/* A line of shell that prints the bytes, and then waits a second. */
void put_printf(writer *out, cc_bytes bytes);
cc_bytes reproduce(cc_plan *making, const void *prepared);

#endif
