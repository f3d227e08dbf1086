/* The stages' files, which are small enough to hold whole. */
#ifndef STAGE_RECORDS_H
#define STAGE_RECORDS_H

#include "stage/tools.h"

/* Adds a file's objects to a list. */
MUST_CHECK bool records_read(const char *path, json_t *records, failure *why);
/* As JSON Lines, replaced in one step. */
MUST_CHECK bool records_write(const char *path, const json_t *records, failure *why);

/* The same for a file of constraints, which is checked. The files that they name are opened. */
MUST_CHECK bool constraints_read(const char *path, spec_library *library, json_t *constraints,
                                 failure *why);
/* The same for a file of one driver's cases. */
MUST_CHECK bool cases_read(const char *path, const driver *owner, json_t *cases, failure *why);

#endif
