/* A case that its driver has checked and prepared. */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "base/dice.h"
#include "base/memory.h"
#include "engine/numbering.h"
#include "engine/plugin.h"
#include "target/site.h"

struct cc_plan {
    const driver *driver;
    json_t *test_case;
    const void *prepared;
    json_t *expect; /* the case's own or the driver's; or NULL */
    json_t *offer;  /* the case's `if_offered`; or NULL */
    json_t *needs;  /* feature names; or NULL */
    site_setup setup;
    const char *lot_name; /* NULL if the case needs a server of its own */
    bool allows_reuse;    /* that server may be left from a case with the same set-up */
    numbering *numbers;   /* only while it is being prepared; NULL keeps the case as written */
    unsigned series, rewrite_number; /* each is 0 if it has none */
    const char *rewrite_key;         /* or NULL */
    json_t *assumes;                 /* features, or NULL */
    bool rewritten;
    size_t size;      /* of the memory that the driver asked for */
    size_t text_size; /* of the case's JSON, where its source knows */
    dice *chance;     /* only for `mutate` */
    arena memory;
    char *rejection; /* or NULL */
};

/* Checks a case from outside against the schemas. A message opens with the key. */
MUST_CHECK bool case_validate(const driver *owner, const json_t *test_case, failure *why);
/* Prepares a validated case, and keeps a reference to it. With no `numbers` the case stays as
 * written. NULL if the driver rejects it. */
MUST_CHECK cc_plan *plan_make(const driver *owner, json_t *test_case, numbering *numbers,
                              failure *why);
void plan_free(cc_plan *plan);

static inline bool plan_has_setup(const cc_plan *plan)
{
    return plan->setup.entries.count || plan->setup.values || plan->setup.settings;
}

/* Roughly the memory that it takes, with its parsed case. */
size_t plan_footprint(const cc_plan *plan);
/* The driver's lines of shell for the case: no bytes if it has none, or fails to make them. */
cc_bytes plan_reproduce(cc_plan *plan);

/* Calls the driver's `mutate`, which it must have. Fails if that crashes. */
MUST_CHECK bool driver_mutate(const driver *owner, json_t *mutant, const json_t *other,
                              dice *chance, bool *changed, failure *why);

/* Validates and prepares a case that a search made up. The plan is NULL if the case is refused, or
 * is not worth sending. Fails if the driver crashes. */
MUST_CHECK bool plan_mutant(const driver *owner, json_t *test_case, numbering *numbers,
                            cc_plan **plan, failure *why);

/* Both steps, for a case that is only to be checked. */
MUST_CHECK bool case_is_runnable(const driver *owner, json_t *test_case, failure *why);

void plan_fill_host(cc_host *host);

#endif
