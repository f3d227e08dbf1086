/* What targets are charged with on one case, in the few words that a search needs. */
#ifndef EXPLORE_DEEDS_H
#define EXPLORE_DEEDS_H

#include "triage/ledger.h"

typedef enum {
    BY_CHANGE, /* only the change tells one cause from another */
    BY_RULE,   /* the driver names the rule; a few changes may still be different flaws */
    BY_NAME    /* the charge names its cause */
} grouping;

typedef struct {
    uint64_t key;    /* equal for charges of one cause, but for the change */
    uint64_t rule;   /* the hash of a broken rule's words; or 0 */
    uint64_t about;  /* the same of those from "with" on, which say what the case has */
    uint64_t answer; /* the shape of the first target's */
    target_set targets;
    int score;
    harm harm;
    grouping grouped;
    bool is_pursued;   /* it could make a finding */
    bool lacks;        /* a control shows it already, as a missing feature */
    bool needs_others; /* only other targets' answers show it */
    bool is_stall;     /* a crash or a hang */
} deed;

enum { MAX_DEEDS = 2 * MAX_TARGETS };

typedef struct {
    size_t count;
    deed all[MAX_DEEDS];
} deeds;

void deeds_of(const ledger *book, const job *done, deeds *found);

/* Charging costs several times as much as sending, and most mutants get answers that others got
 * before. Starts zeroed. */
typedef struct {
    struct remembered *cells;
} deed_memo;

void deeds_recall(deed_memo *memo, const ledger *book, const job *done, deeds *found);
void deed_memo_free(deed_memo *memo);

/* NULL if there is none. */
const deed *deed_with(const deeds *found, uint64_t key);
uint64_t rule_hash(const charge *made);

#endif
