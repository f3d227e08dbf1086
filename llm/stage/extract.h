/* Stage 1: from specifications to constraints. docs/models.md lists a constraint's keys. */
#ifndef STAGE_EXTRACT_H
#define STAGE_EXTRACT_H

#include "stage/tools.h"

typedef struct {
    list specs;
    list sections; /* numbers to keep to; none means all */
    bool implied;  /* also ask for what the text only implies */
} extraction_scope;

typedef struct {
    size_t sections, skipped, implied, not_in_text, repeated;
} extraction_counts;

/* Adds the constraints, in the text's order. With no model, they are the RFC 2119 sentences. */
MUST_CHECK bool extract_constraints(stage_tools *tools, const extraction_scope *scope,
                                    json_t *constraints, extraction_counts *counts, failure *why);

#endif
