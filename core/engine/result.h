/* What one target did with one case. */
#ifndef ENGINE_RESULT_H
#define ENGINE_RESULT_H

#include "base/json.h"
#include "case/outcome.h"

#include <stdint.h>

typedef enum { NOT_CHECKED, AS_EXPECTED, NOT_AS_EXPECTED } expectation;

/* Starts zeroed. The JSON is kept as text, which is small and quick to compare. It is held against
 * `expect` before that, so that only an anomaly's is ever parsed again. */
typedef struct {
    outcome kind;
    expectation checked;
    char *observation;     /* canonical; NULL if empty */
    char *notes;           /* or NULL */
    json_t *recording;     /* {"transcript", "attachments"}, if one was asked for */
    uint32_t milliseconds; /* that its exchange took; it is not stored */
    /* If not OUTCOME_NONE, what a close or a time-out counts as once it stands. Not stored. */
    outcome stands_as;
} result;

/* Replaces the result with an outcome that the engine found, and one note. */
void result_set(result *out, outcome kind, const char *note_name, const char *note);
const char *result_observation(const result *given);
bool results_agree(const result *a, const result *b);
/* For two targets' results: they agree but for fields that the schema marks "compared": false. */
bool results_alike(const json_t *schema, const result *a, const result *b);
/* The same as an order, for sorting. */
int results_order(const json_t *schema, const result *a, const result *b);
/* For two results of one target: they are alike, and `expect`, if any, rules the same on both. */
bool result_repeats(const json_t *schema, const json_t *expect, const result *earlier,
                    const result *latest);
/* Takes out the fields that are not compared, but for those whose names are words of `naming`. */
void drop_uncompared(const json_t *schema, json_t *observation, const char *naming);
/* Holds the result against its case's `expect`, which may be NULL, while the tree is at hand. */
void result_check(result *given, const json_t *expect, const json_t *observation);
/* Whether `expect` allows the result or, if that is NULL, it is an answer. */
bool result_is_usual(const result *given, const json_t *expect);
/* Moves `latest` into `kept`. If it is no repeat, `kept` becomes flaky and notes the answers. */
void result_merge(const json_t *schema, const json_t *expect, result *kept, result *latest);
/* Without the recording. */
result result_copy(const result *given);
void result_free(result *done);

/* Adds a line of results.jsonl. `id` is the test_id as JSON. */
void result_add_line(buffer *out, const char *id, const char *target_name, const result *given);
/* From such a line. The kind is OUTCOME_NONE if the line names none. */
result result_from_json(const json_t *line);
/* {"outcome", "observation"} */
json_t *result_to_json(const result *given);

#endif
