/* Runs the cases of a run folder to their findings, going on from any results that it holds. */
#ifndef TRIAGE_CONDUCT_H
#define TRIAGE_CONDUCT_H

#include "engine/fleet.h"
#include "engine/intake.h"
#include "run/folder.h"

typedef struct {
    run_folder *run;
    const list *drivers;
    fleet *fleet; /* its targets are the record's, in order */
    image_store *images;
    run_mode mode;
    intake *fresh; /* that has just made the folder's cases; NULL for a run that is resumed */
    void (*on_progress)(const char *phase, const run_counts *so_far);
} run_order;

/* An interrupt is no failure: the run then ends as "interrupted". */
MUST_CHECK bool conduct_run(const run_order *order, failure *why);

/* Its first phase: runs the control cases, and stores their results. */
MUST_CHECK bool conduct_controls(const run_order *order, failure *why);
/* Brings the record's targets up to date with the fleet. */
void conduct_note_targets(const run_order *order);

#endif
