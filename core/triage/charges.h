/* Decides who is suspect in an anomaly, of what, and how much that weighs: "How findings are made"
 * in docs/reading-findings.md. */
#ifndef TRIAGE_CHARGES_H
#define TRIAGE_CHARGES_H

#include "triage/charge.h"
#include "triage/standing.h"

/* Adds a charge for each separate thing that the anomaly shows; perhaps none. */
void charges_of_anomaly(const standing_set *self, const roster *targets, const comparison *anomaly,
                        list *charges);

#endif
