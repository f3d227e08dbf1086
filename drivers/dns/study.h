/* All that the driver reads from a case's zone. */
#ifndef DNS_STUDY_H
#define DNS_STUDY_H

#include "rename.h"
#include "zone.h"

typedef struct {
    zone_traits traits;
    zone_names names;
    uint64_t hash; /* of the origin and the zone */
    char fingerprint[sizeof "0123456789abcdef"];
} zone_study;

/* Its `names` hold until this thread's next call. */
zone_study study_zone(cc_plan *plan, const zone_setup *setup);

#endif
