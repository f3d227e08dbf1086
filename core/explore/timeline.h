/* Saves a search's counts as it goes, and adds them to progress.jsonl ever less often. */
#ifndef EXPLORE_TIMELINE_H
#define EXPLORE_TIMELINE_H

#include "explore/archive.h"

/* Starts zeroed. */
typedef struct {
    uint64_t saved_at;
    size_t next_point_ms;
} timeline;

/* It does nothing until it is time, or `at_once`. */
MUST_CHECK bool timeline_tick(timeline *self, archive *kept, bool at_once, failure *why);

#endif
