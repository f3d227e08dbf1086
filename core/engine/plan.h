/* A case that its driver has checked and prepared. */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "base/memory.h"
#include "engine/plugin.h"
#include "target/site.h"

enum { MAX_REWRITE_NUMBER = 4096 };

struct cc_plan {
    const driver *driver;
    json_t *test_case;
    const void *prepared;
    json_t *expect; /* the case's own or the driver's; or NULL */
    json_t *needs;  /* feature names; or NULL */
    site_setup setup;
    const char *group; /* NULL if the case needs a server of its own */
    unsigned rewrite_number;
    const char *rewrite_key; /* or NULL */
    bool rewritten;
    size_t size; /* of the memory that the driver asked for */
    arena memory;
    failure *rejection;
    bool rejected, too_large;
};

/* Checks a case from outside against the schemas. A message opens with the key. */
MUST_CHECK bool case_validate(const driver *owner, const json_t *test_case, failure *why);
/* Prepares a validated case, and keeps a reference to it. A `rewrite_number` of 0 keeps the case as
 * written. NULL if the driver rejects it. */
MUST_CHECK cc_plan *plan_make(const driver *owner, json_t *test_case, unsigned rewrite_number,
                              failure *why);
void plan_free(cc_plan *plan);

/* Both steps, for a case that is only to be judged. */
MUST_CHECK bool case_is_runnable(const driver *owner, json_t *test_case, failure *why);

void plan_fill_host(cc_host *host);

#endif
