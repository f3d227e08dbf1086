/* Reads and validates whole suites, before any container starts. */
#ifndef ENGINE_INTAKE_H
#define ENGINE_INTAKE_H

#include "base/digest.h"
#include "case/selection.h"
#include "engine/plan.h"

#include <stdio.h>

typedef struct {
    const list *drivers;
    const char *default_driver; /* for cases that name none; or NULL */
    size_t shard, shard_count;  /* from 1 */
    bool as_written;            /* no case is to be rewritten */
    bool raw;                   /* each file is one case's bytes, for the default driver */
    bool names_by_file;         /* a case may lack an id, and then gets its file's name */
    selection wanted;           /* the other cases count for nothing, not even in sharding */

    FILE *cases;                            /* this shard's, as the lines of cases.jsonl */
    uint64_t count, total;                  /* in this shard, and in all */
    digest_text shard_digest, suite_digest; /* the first only if there are several shards */
    list drivers_used;
    /* The plans of this shard's first cases, as many as fit in a fixed room, so that a suite of a
     * usual size is parsed and prepared only once. The numbering goes on from the last of them. */
    list plans;
    numbering numbers;
} intake;

/* Fills the second half. Call intake_free() even if it fails. */
MUST_CHECK bool intake_read(intake *self, const list *suites, failure *why);
void intake_drop_plans(intake *self);
void intake_free(intake *self);

#endif
