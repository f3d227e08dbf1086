/* Takes a run's jobs in order, and writes its results, anomalies, findings and counts. */
#ifndef TRIAGE_LEDGER_H
#define TRIAGE_LEDGER_H

#include "run/chains_file.h"
#include "run/stretches.h"
#include "triage/findings.h"

/* Starts zeroed, but for `run` and `targets`. */
typedef struct {
    run_folder *run;
    roster targets;
    standing_set standing;
    finding_set findings;
    /* By case id: the findings that it has repeated, as members that hold its score there;
     * and each target's transcript. */
    json_t *confirmed, *transcripts;
    chain_results chains;
    FILE *results; /* NULL while results that are already written are counted again */
    long results_size;
    FILE *anomalies;
    stretches *uneventful; /* or NULL */
    size_t next_case;      /* counted from 0; only for those */
    buffer lines;
} ledger;

/* Learns the standing deviations from controls.jsonl, and what an earlier go confirmed. */
MUST_CHECK bool ledger_open(ledger *self, failure *why);
MUST_CHECK bool ledger_read_confirmed(ledger *self, const run_folder *from, failure *why);
/* Forgets the cases so far. */
MUST_CHECK bool ledger_restart(ledger *self, failure *why);
void ledger_forget_findings(ledger *self);
/* Cuts results.jsonl off after `size` bytes, and goes on with the reader's cases from `first_open`,
 * which may be NULL. */
MUST_CHECK bool ledger_continue(ledger *self, run_reader *reader, job *first_open, long size,
                                failure *why);
/* Where it writes the job's results, it notes their place in the job. */
MUST_CHECK bool ledger_add(ledger *self, job *done, failure *why);
/* Adds the job's charges to a list, and counts nothing. */
void ledger_charges(const ledger *self, const job *done, list *charges);
MUST_CHECK bool ledger_flush(ledger *self, failure *why);
/* Writes findings.jsonl, exchanges.jsonl, chains.jsonl and the counts of run.json. A complete run
 * keeps only the findings that repeated. */
MUST_CHECK bool ledger_write_findings(ledger *self, bool complete, failure *why);
void ledger_free(ledger *self);

#endif
