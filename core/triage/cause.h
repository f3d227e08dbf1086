/* Which bug a charge is taken to show: "How cases become findings" in docs/reading-findings.md. */
#ifndef TRIAGE_CAUSE_H
#define TRIAGE_CAUSE_H

#include "triage/charge.h"
#include "triage/standing.h"

/* Fills in its mistake, cause and oddness. `right` is NULL for a crash and for a broken rule. */
void charge_explain(charge *made, const standing_set *standing, const comparison *anomaly,
                    const answer_group *right);

#endif
