/* The keys of a case that belong to the engine. A case itself stays a JSON object. */
#ifndef CASE_TEST_CASE_H
#define CASE_TEST_CASE_H

#include "base/json.h"

/* The case's values for settings that a target's description names in `case_settings`. */
#define SETTINGS_KEY "server_settings"

/* A driver's case schema with the engine's keys added. NULL if the driver claims one of them. */
MUST_CHECK json_t *case_schema_with_engine_keys(const json_t *driver_schema, failure *why);
/* Checks what the schema cannot. */
MUST_CHECK bool case_check_id(const json_t *test_case, failure *why);

/* The id as a command line gives it, so 7 and "7" are one id. To free(). */
char *case_id(const json_t *test_case);
/* "C11" from the tag "c11_positive", or "" with no tag. To free(). */
char *case_constraint_id(const json_t *test_case);
/* "RFC 5321 4.1.4" from the first of `cites`, or "". To free(). */
char *case_section(const json_t *test_case);

/* A new object with only the driver's keys. */
json_t *case_input(const json_t *test_case);

#endif
