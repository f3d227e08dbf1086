/* Stages 5 and 6 on a run folder: a model's judgements, triage by tag, and the funnel. */
#ifndef STAGE_ANALYZE_H
#define STAGE_ANALYZE_H

#include "run/files.h"
#include "stage/tools.h"

enum { DEFAULT_THRESHOLD = 8 };

typedef struct {
    bool all; /* every anomaly, not only each finding's lead case */
    size_t threshold;
} analysis_settings;

typedef struct {
    size_t constraints, cases, anomalies, findings, judged, at_threshold, triaged, bugs;
} funnel;

/* What a run's record shows without a model. */
funnel funnel_of_run(const run_folder *run);
/* Writes analysis.jsonl and funnel.json into the run folder, and prints both. `constraints` is how
 * many were extracted, or 0 to count those that have a case. */
MUST_CHECK bool analyze_run(stage_tools *tools, const run_folder *run,
                            const analysis_settings *settings, size_t constraints, failure *why);

#endif
