/* A model's verdicts on one anomaly, each set beside the engine's finding about the same targets.
 */
#ifndef STAGE_VERDICTS_H
#define STAGE_VERDICTS_H

#include "engine/plugin.h"

enum { MAX_CONFIDENCE = 10 };

/* The schema of a list of verdicts as a model writes them. Takes over the targets' names. */
json_t *verdicts_shape(json_t *names, bool is_local);
/* From a reply's entry, most confident first: {"targets", "verdict", "confidence", "suspects",
 * "title", "comment", "finding", "engine_score"}. An entry with no `verdicts` is itself the only
 * one, as in version 0.1.0. NULL if it is malformed. */
json_t *verdicts_read(const json_t *entry, const json_t *subject, const driver *owner);

#endif
