/* Answers and findings in words. The text is not yet safe for a terminal or a page. */
#ifndef TRIAGE_WORDING_H
#define TRIAGE_WORDING_H

#include "base/json.h"

/* "a, b, c" from an array of strings. */
void add_names(buffer *out, const json_t *names, const char *separator);
/* A value as JSON, or a range as "500..599". */
void add_value(buffer *out, const json_t *value);
/* "status_code 200, resolved_uri "/a"" or "closed", from {"outcome", "observation"}. */
void add_answer(buffer *out, const json_t *answer);
/* "code 500..599, or closed" */
void add_expectation(buffer *out, const json_t *expect);
/* The `summary` of a line of findings.jsonl that has all else. To free(). */
char *finding_summary(const json_t *found);

#endif
