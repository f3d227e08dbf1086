/* What `run` and `explore` share: from the options to a run folder and a fleet, and to the reports.
 */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "cli/choice.h"
#include "cli/reporting.h"
#include "triage/conduct.h"

typedef struct {
    choice chosen;
    const char *out, *shard_text;
    size_t jobs;
    bool resume;
    run_mode mode;
    reporting reporting;
    run_search search; /* for a new folder */

    uint64_t start;
    size_t shard, shard_count;
    bool is_new;
    run_folder run;
    fleet *fleet;
} launch;

#define LAUNCH_OPTIONS(self, shard_help)                                                           \
    CHOICE_OPTIONS((self).chosen),                                                                 \
        {"out", "RUN", "A new folder for the results (default: under runs/)",                      \
         .text = &(self).out},                                                                     \
        {"jobs",                                                                                   \
         "N",                                                                                      \
         "Threads that drive targets (default: one for each processor)",                           \
         .number = &(self).jobs,                                                                   \
         .least = 1,                                                                               \
         .most = 1024},                                                                            \
        {"isolate", NULL, "Start the server afresh for every case", .flag = &(self).mode.isolate}, \
        {"repeat",                                                                                 \
         "N",                                                                                      \
         "Run every case N times; answers that vary are flaky",                                    \
         .number = &(self).mode.repeat,                                                            \
         .least = 1,                                                                               \
         .most = 1000000},                                                                         \
        {"timeout",                                                                                \
         "MS",                                                                                     \
         "Time for one case (default: the driver's)",                                              \
         .number = &(self).mode.timeout_ms,                                                        \
         .least = 1,                                                                               \
         .most = 3600000},                                                                         \
        {"resume", NULL, "Go on with the unfinished run in --out", .flag = &(self).resume},        \
        {"shard", "I/N", shard_help, .text = &(self).shard_text},                                  \
        REPORTING_OPTIONS((self).reporting)

typedef bool conductor(const run_order *order, void *context, failure *why);

void launch_init(launch *self);
/* Reads the suites and makes the folder, or opens the one to resume. */
MUST_CHECK bool launch_prepare(launch *self, failure *why);
/* Starts the targets, calls `conduct`, and writes the reports. Returns the exit status. */
int launch_execute(launch *self, conductor *conduct, void *context);
void launch_free(launch *self);

#endif
