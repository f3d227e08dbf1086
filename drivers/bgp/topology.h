/* Who is in which AS, and the values from which a target's templates configure R2 and R3. */
#ifndef BGP_TOPOLOGY_H
#define BGP_TOPOLOGY_H

#include "message.h"

typedef struct {
    uint32_t as_number; /* the confederation's identifier, for a member */
    uint32_t sub_as;    /* 0 outside any confederation */
} membership;

typedef struct {
    membership of[LISTENER + 1]; /* by node */
    bool has[LISTENER + 1];
    bool two_octet_as[LISTENER + 1]; /* the case asks for a speaker without capability 65 */
} topology;

const char *node_name(node named);
topology read_topology(const cc_value *test_case);
uint32_t local_as(const topology *nodes, node self);
/* The AS by which `viewer` names `peer`. */
uint32_t named_as(const topology *nodes, node viewer, node peer);
/* As `router` is configured to see it. */
link_kind link_between(const topology *nodes, node router, node peer);

/* Declares the set-up values `r2` and `r3`, and the features that the case needs. */
void set_up_routers(cc_plan *plan, const cc_value *test_case, const topology *nodes,
                    family_set families);

#endif
