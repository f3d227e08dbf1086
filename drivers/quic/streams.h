/* A connection's streams: how far each of ours may go, and what the server has said on its own. */
#ifndef QUIC_STREAMS_H
#define QUIC_STREAMS_H

#include "assembly.h"
#include "http3.h"
#include "parameters.h"
#include "response.h"
#include "script.h"

enum { ONE_WAY_STREAMS = 3 };

typedef struct stream {
    uint64_t id, position;
    uint64_t raised_limit;
    bool ended, stopped; /* by our FIN; by the target's STOP_SENDING */
} stream;

/* Starts zeroed. */
typedef struct streams {
    parameters offered;
    bool we_are_server;
    stream written[MAX_STEPS + ORDINARY_STEPS];
    size_t count;
    uint64_t total_sent, raised_total, raised_counts[2];

    assembly answer, one_way[ONE_WAY_STREAMS];
    response response;
    bool answer_has_end, reset, stopped;
    uint64_t answer_size, reset_code, stop_code;
    cc_value *settings;
} streams;

/* The first id past the target's limit, among our two-way or our one-way streams. */
uint64_t streams_first_forbidden(const streams *all, bool one_way);
/* The size that flow control lets a stream reach. */
uint64_t streams_window(const streams *all, uint64_t id);
uint64_t streams_position(const streams *all, uint64_t id);

/* Writes a STREAM frame with as much of a step's data after `*done` as fits and is allowed.
 * Returns true once none is left. */
bool streams_write(streams *all, writer *out, size_t room, const step *what, size_t *done);
/* Takes any frame, and appends what it asks for to `replies`. Returns whether the response grew. */
bool streams_take(streams *all, const frame *taken, writer *replies);
/* Whether the response is complete, or its stream was reset. */
bool streams_answered(const streams *all);
void streams_free(streams *all);

#endif
