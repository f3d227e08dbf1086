#include "study.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_REMEMBERED = 4096 };

/* A sweep or a search asks many things of one zone, so the last is remembered. */
typedef struct {
    size_t origin_size, zone_size; /* the first is 0 while it holds none */
    uint8_t text[MOST_REMEMBERED]; /* the origin, then the zone */
    bool marks[MOST_REMEMBERED];
    zone_study study;
} remembered_zone;

static zone_study study_anew(const zone_setup *setup, bool *marks)
{
    zone_study made = {.traits = zone_traits_of(setup->zone),
                       .names = zone_names_of(setup, marks),
                       .hash = digest_with(digest_with(EMPTY_DIGEST, setup->origin), setup->zone)};
    snprintf(made.fingerprint, sizeof made.fingerprint, "%016" PRIx64, made.hash);
    return made;
}

static bool holds(const remembered_zone *last, const zone_setup *setup)
{
    return same_bytes(setup->origin, (cc_bytes){last->text, last->origin_size}) &&
           same_bytes(setup->zone, (cc_bytes){last->text + last->origin_size, last->zone_size});
}

zone_study study_zone(cc_plan *plan, const zone_setup *setup)
{
    static _Thread_local remembered_zone last;
    cc_bytes origin = setup->origin, zone = setup->zone;
    if (origin.size + zone.size > MOST_REMEMBERED)
        return study_anew(setup, host->allocate(plan, zone.size));
    if (!holds(&last, setup)) {
        last.origin_size = 0;
        last.study = study_anew(setup, memset(last.marks, 0, zone.size));
        memcpy(mempcpy(last.text, origin.data, origin.size), zone.data, zone.size);
        last.zone_size = zone.size;
        last.origin_size = origin.size;
    }
    return last.study;
}
