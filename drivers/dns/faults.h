/* What can be wrong with any reply, whatever the zone holds. rules.h says when that is a target's
 * to answer for. */
#ifndef DNS_FAULTS_H
#define DNS_FAULTS_H

#include "query.h"

typedef enum {
    OPCODE_CHANGED,
    OVERSIZE,
    QR_CLEAR,
    QUESTION_CHANGED,
    RD_CHANGED,
    REPEATED_RECORD,
    TRAILING_BYTES,
    TTL_TOP_BIT,
    UNASKED_OPT,
    UNDECODABLE,
    UNEQUAL_TTLS,
    WRONG_ID,
    Z_SET,
    FAULT_COUNT
} fault;

/* As observation.schema.json lists them. */
extern const char *const FAULT_NAMES[FAULT_COUNT];

typedef uint32_t fault_set;

static inline bool has_fault(fault_set faults, size_t one)
{
    return faults >> one & 1;
}

fault_set faults_of(const message *reply, const query *asked);

#endif
