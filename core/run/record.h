/* run.json, as a struct. No other file knows its keys. */
#ifndef RUN_RECORD_H
#define RUN_RECORD_H

#include "engine/job.h"
#include "target/target.h"

enum { RUN_FORMAT = 1 };

typedef enum { RUN_RUNNING, RUN_INTERRUPTED, RUN_COMPLETE } run_status;

/* All but the first two may be NULL. */
typedef struct {
    const char *name, *driver;
    const char *means; /* the version that a bare name stands for */
    const char *summary, *caveat, *caveat_cases;
    const char *outdated; /* why the software has no current release */
    const char *version, *image;
    const char *error;     /* why it was left out */
    const char *set_aside; /* why a search went on without it */
} run_target;

typedef struct {
    list suites, driver_paths, target_paths; /* of strings */
    list cases, sections;                    /* what --case and --section chose */
    size_t jobs, repeat, timeout_ms;         /* a time-out of 0 is the driver's */
    size_t shard, shard_count;
    bool isolate, raw;
} run_options;

/* What `explore` adds to the options. A limit of 0 is none. */
typedef struct {
    bool is_on, feedback, allow_address;
    size_t seed;
    size_t cases, time;  /* its limits; the second in seconds */
    size_t milliseconds; /* of searching so far */
    size_t patience_ms;  /* the time-out of mutants */
} run_search;

typedef struct {
    size_t cases; /* known from the start; the rest, once the run has ended */
    size_t cases_run, results, anomalies, findings, unconfirmed;
    size_t outcomes[OUTCOME_COUNT];
    size_t seeds, tried, behaviours, shrinking; /* of a search */
} run_counts;

/* Its strings live in `texts`, so set one with record_text(). Those that a file lacks are NULL. */
typedef struct {
    run_status status;
    const char *version; /* of the program */
    const char *origin;  /* tells the folder from a copy of it */
    const char *started;
    const char *suite_digest; /* of all shards' cases */
    const char *shard_digest; /* of this shard's, if there are several */
    size_t edition;           /* of the bundled targets' names */
    run_options options;
    run_search search;
    run_target targets[MAX_TARGETS];
    size_t target_count;
    run_counts counts;
    size_t merged_shards;
    json_t *timings, *usage; /* only written; either may be NULL */
    arena texts;
} run_record;

MUST_CHECK bool record_from_json(run_record *record, const json_t *stored, failure *why);
json_t *record_to_json(const run_record *record);
/* All but the timings and the usage. */
void record_copy(run_record *copy, const run_record *record);
void record_free(run_record *record);

/* A copy that lives as long as the record. NULL gives NULL. */
const char *record_text(run_record *record, const char *text);
void record_add_target(run_record *record, const target *added);
void record_timing(run_record *record, const char *phase, double seconds);
/* Notes what the engine has used so far, without the servers and the container engine. */
void record_usage(run_record *record);

/* NULL if the run has no target of that name. */
const run_target *record_target(const run_record *record, const char *name);
/* The roster borrows from the record. */
roster record_roster(const run_record *record, const list *drivers);
/* The first target that was left out, or NULL. */
const run_target *record_failed_target(const run_record *record);
/* Of the folder's own cases; NULL for a search, and a shard that did not record one. */
const char *record_cases_digest(const run_record *record);
/* Mutants a second. */
size_t record_search_rate(const run_record *record);

#endif
