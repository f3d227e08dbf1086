/* Takes shrunk pairs to findings. */
#ifndef EXPLORE_VERDICTS_H
#define EXPLORE_VERDICTS_H

#include "engine/fleet.h"
#include "explore/inquiries.h"

typedef struct {
    inquiries *work;
    fleet *fleet;
    run_mode mode;
    void (*on_finding)(const json_t *found);
    bool was_hurried; /* is set if a time-out did not repeat with the whole time */
} court;

/* Runs each pair that is ready on all targets, and its lead again after a restart. Those that hold
 * become findings, with their pairs' files. */
MUST_CHECK bool confirm_ready_pairs(court *self, failure *why);

#endif
