/* Charges, gathered by likely cause. Memory follows the number of findings. */
#ifndef TRIAGE_FINDINGS_H
#define TRIAGE_FINDINGS_H

#include "triage/charges.h"
#include "triage/parts.h"
#include "triage/ranges.h"

#include <stdio.h>

/* A case that could lead a finding. */
typedef struct {
    char *id;
    run_place place;
    target_set compared; /* the targets whose results count */
    target_set witness;  /* one of them that is right, or does as most do; or none */
    charge charge;
    size_t size;
    bool rewritten, confirmed;
    /* Only the best has these. The others can be read from the run folder. */
    json_t *test_case;
    json_t *expect;  /* or NULL */
    result *results; /* one for each target */
    size_t target_count;
    json_t *groups;
} candidate;

typedef struct {
    char id[FINDING_ID_SIZE];
    case_tally cases;
    json_t *shares;  /* of the set's parts */
    bool outdated;   /* it names only software that has no current release */
    list candidates; /* best first */
    json_t *published;
    range_set ranges;
    /* Its test_ids as JSON: the earlier ones in the scratch file, the latest here. */
    buffer recent_ids;
    buffer spilled; /* a place and a size for each piece */
} finding;

/* Starts zeroed, but for the first two. */
typedef struct {
    const roster *targets;
    const json_t *confirmed; /* has a member for each case id that repeated; may be NULL */
    list all;
    json_t *index_by_id;
    part_set parts;
    FILE *scratch;
} finding_set;

MUST_CHECK bool findings_add(finding_set *set, const comparison *anomaly, const charge *made,
                             failure *why);
/* Brings the leads up to date with `confirmed`. */
void findings_mark_confirmed(finding_set *set);
/* Joins the suspects that do alike, and sorts best first. No more can be added or confirmed. */
void findings_rank(finding_set *set, target_set outdated);
/* Writes the elements of its `test_ids`. */
MUST_CHECK bool finding_write_ids(const finding_set *set, const finding *found, FILE *out,
                                  failure *why);
void findings_free(finding_set *set);

static inline candidate *finding_lead(const finding *found)
{
    return found->candidates.items[0];
}

#endif
