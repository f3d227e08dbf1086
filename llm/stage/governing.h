/* A specification says once, far from most of its rules, what to do about input that breaks them.
 * This finds such paragraphs by the rare words that they share with the sections under test. */
#ifndef STAGE_GOVERNING_H
#define STAGE_GOVERNING_H

#include "spec/spec.h"

/* Maps section numbers to their paragraphs that bear most on some `run` of the `subjects`. Sections
 * that are `shown` already are passed over. `known` is an object that keeps each document's index.
 */
json_t *governing_rules(json_t *known, const spec *document, const list *subjects, size_t run,
                        const list *shown);

#endif
