/* A driver's case schema, as the model stages need it. */
#ifndef STAGE_CASE_SHAPE_H
#define STAGE_CASE_SHAPE_H

#include "stage/prompt.h"

/* Standard JSON Schema for an object with exactly these properties, which it takes over. */
json_t *object_shape(json_t *properties);
/* The same for an `expect`. */
json_t *answers_shape(const wording *words);
/* Standard JSON Schema for a list of cases as a model writes them. It only guides the model:
 * limits that providers do not all support are left to our own validation. */
json_t *case_list_shape(const wording *words);

/* Narrows the shape of a reply's entry to one plain case and short texts. */
void shape_make_terse(json_t *entry);
/* Moves a shape's parts to its `$defs`. A local server turns a shape into a grammar, which
 * otherwise spells out each part under its whole path. Ollama cuts a long grammar off, and dies on
 * it. */
void shape_flatten(json_t *shape);
/* Equal for two valid cases with the same input, however their bytes are written. To free(). */
char *case_fingerprint(const driver *owner, const json_t *test_case);

#endif
