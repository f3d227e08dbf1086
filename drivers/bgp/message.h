/* The bodies of well-formed OPEN and UPDATE messages. */
#ifndef BGP_MESSAGE_H
#define BGP_MESSAGE_H

#include "prefix.h"

enum { CAPABILITIES_PARAMETER = 2 };
enum { MULTIPROTOCOL_CAPABILITY = 1, REFRESH_CAPABILITY = 2, FOUR_OCTET_AS_CAPABILITY = 65 };

enum { OPTIONAL = 0x80, TRANSITIVE = 0x40, PARTIAL = 0x20, EXTENDED_LENGTH = 0x10 };
enum {
    ORIGIN = 1,
    AS_PATH,
    NEXT_HOP,
    MULTI_EXIT_DISC,
    LOCAL_PREF,
    COMMUNITIES = 8,
    ORIGINATOR_ID,
    CLUSTER_LIST,
    MP_REACH_NLRI = 14,
    MP_UNREACH_NLRI
};

typedef enum { EXTERNAL_LINK, MEMBER_LINK, INTERNAL_LINK } link_kind;

/* What one side says of itself in its OPEN. */
typedef struct {
    uint32_t as;
    size_t as_width;
    uint32_t hold_time;
    bool refresh;
    bool names_families;
    bool ipv4_unicast; /* named, or implied by naming none */
} offer;

/* Of a malformed OPEN, reads the part before the fault. */
offer read_open(cc_bytes body);

typedef struct {
    uint8_t flags;
    uint8_t type;
    cc_bytes value;
} attribute;

void put_attribute(writer *out, attribute item);
bool take_attribute(reader *in, attribute *item);
/* ORIGIN, AS_PATH and NEXT_HOP, and LOCAL_PREF unless the link is external. */
void put_usual_attributes(writer *out, link_kind link, cc_bytes path, uint32_t next_hop);

/* An UPDATE for a route that starts in the sender's AS, as any router must accept it. */
typedef struct {
    prefix route;
    link_kind link;
    offer sender;
    uint32_t next_hop;
    uint32_t community; /* 0 for none */
} own_route;

void put_own_route(writer *out, own_route announced);

/* IPv4 unicast prefixes stand in an UPDATE's own fields, in its multiprotocol attributes, or both.
 */
enum { NLRI_PLACES = 2 };
typedef struct {
    reader withdrawn[NLRI_PLACES];
    reader announced[NLRI_PLACES];
    cc_bytes attributes;
    cc_bytes multiprotocol_next_hop;
} update;

update read_update(cc_bytes body);
bool announces(update message, prefix route);

#endif
