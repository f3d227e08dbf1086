/* The text that extraction reads. A passage is a section or a part of one:
 * {"id", "spec": an index into the specifications, "section", "text"}. */
#ifndef STAGE_PASSAGES_H
#define STAGE_PASSAGES_H

#include "model/model.h"

/* The sections worth reading. If `wanted` lists numbers, only those and what lies under them. If it
 * `spares` an RFC's boilerplate, that is marked "optional". */
MUST_CHECK json_t *passages_select(const list *specs, const list *wanted, bool spares,
                                   failure *why);
/* Batches of neighbours from one specification, up to `size` bytes; a longer passage goes alone. */
json_t *passages_pack(const json_t *passages, size_t size);
/* Adds the two halves, cut between paragraphs if it can be, unless the passage is short. */
void passage_halve(const json_t *passage, reply_kind trouble, json_t *halves);

#endif
