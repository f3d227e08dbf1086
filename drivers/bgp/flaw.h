/* What is wrong with an UPDATE, and what RFC 7606 and its kin let a receiver do about that. It
 * serves for the UPDATEs that a router sends, and for those that it is sent. */
#ifndef BGP_FLAW_H
#define BGP_FLAW_H

#include "message.h"

/* From the mildest. Of several flaws, the strongest counts. */
typedef enum {
    ACCEPT, /* odd, but no error */
    DISCARD_ATTRIBUTE,
    KEEP_SESSION, /* the route may stay or go */
    WITHDRAW_ROUTE,
    RESET_SESSION,
    UNKNOWN_REMEDY
} remedy;

typedef struct {
    unsigned rfc;
    const char *section;
} citation;

typedef struct {
    remedy remedy;
    char what[80];          /* it follows "an UPDATE with" */
    citation on_receipt;    /* the rule that gives the remedy */
    citation on_sending;    /* the rule that forbids sending it; or zeros */
    family_set confined_to; /* a receiver may turn off just this family and go on; or 0 */
} flaw;

enum { MAX_FLAWS = 8 };

typedef struct {
    size_t count;
    flaw found[MAX_FLAWS];
    flaw strongest; /* of all, also those past MAX_FLAWS */
} flaws;

flaws find_flaws(cc_bytes body, terms agreed);

#endif
