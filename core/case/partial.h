/* A partial value, as in a case's `expect`. An object names some members, an array matches element
 * by element, and a range or a condition stands for many values. */
#ifndef CASE_PARTIAL_H
#define CASE_PARTIAL_H

#include "base/json.h"

/* `value` is NULL if there is none. */
bool partial_matches(const json_t *partial, const json_t *value);
/* A filtered view NAME is also met by its whole, "all_NAME", or by a list between the two. */
bool partial_matches_member(const json_t *partial, const json_t *object, const char *key);
/* Refuses what no value of the schema could match. A message opens with the path of the key. */
MUST_CHECK bool partial_check(const json_t *partial, const json_t *schema, failure *why);
/* The same for one member of an object. */
MUST_CHECK bool partial_check_member(const char *key, const json_t *member, const json_t *schema,
                                     failure *why);

/* {"min": 500, "max": 599}, or one of the two. */
bool partial_is_range(const json_t *partial);
/* An object with no keys but absent, has, lacks, every, matches, all and any. If `value`, which may
 * be NULL, has a member of that name, it is the member that is meant. */
bool partial_is_condition_for(const json_t *partial, const json_t *value);
/* A range's first bound, the first choice of `any`, or else the partial itself. */
const json_t *partial_sample(const json_t *partial);

#endif
