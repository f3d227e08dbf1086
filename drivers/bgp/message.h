/* The bodies of well-formed OPEN and UPDATE messages. */
#ifndef BGP_MESSAGE_H
#define BGP_MESSAGE_H

#include "prefix.h"

enum { CAPABILITIES_PARAMETER = 2 };
enum {
    MULTIPROTOCOL_CAPABILITY = 1,
    REFRESH_CAPABILITY = 2,
    EXTENDED_MESSAGE_CAPABILITY = 6,
    GRACEFUL_RESTART_CAPABILITY = 64,
    FOUR_OCTET_AS_CAPABILITY = 65
};

enum {
    OPTIONAL = 0x80,
    TRANSITIVE = 0x40,
    PARTIAL = 0x20,
    EXTENDED_LENGTH = 0x10,
    UNUSED_FLAGS = 0xf
};
enum {
    ORIGIN = 1,
    AS_PATH,
    NEXT_HOP,
    MULTI_EXIT_DISC,
    LOCAL_PREF,
    ATOMIC_AGGREGATE,
    AGGREGATOR,
    COMMUNITIES,
    ORIGINATOR_ID,
    CLUSTER_LIST,
    MP_REACH_NLRI = 14,
    MP_UNREACH_NLRI,
    EXTENDED_COMMUNITIES,
    AS4_PATH,
    AS4_AGGREGATOR,
    LARGE_COMMUNITIES = 32
};

typedef enum { EXTERNAL_LINK, MEMBER_LINK, INTERNAL_LINK } link_kind;

/* An OPEN, with the capabilities that have not been taken yet. */
typedef struct {
    uint32_t version, my_as, hold_time;
    cc_bytes identifier;
    size_t length_width; /* of a parameter: 2 in the extended form of RFC 9072 */
    reader parameters, capabilities;
} open_message;

typedef struct {
    uint8_t code;
    cc_bytes value;
} capability;

open_message read_open(cc_bytes body);
bool take_capability(open_message *from, capability *item);

/* What one side says of itself in its OPEN. */
typedef struct {
    uint32_t as;
    size_t as_width;
    uint32_t hold_time;
    bool refresh, extended_messages;
    bool names_families;
    family_set families; /* naming none implies IPv4 */
    bool is_plain;       /* it has no capability but families, refresh and four-octet numbers */
} offer;

/* Of a malformed OPEN, reads the part before the fault. */
offer read_offer(cc_bytes body);

/* What binds the UPDATEs that one end of a session sends. */
typedef struct {
    link_kind link;
    uint32_t sender_as;
    size_t as_width;
    family_set families;
    size_t largest_message;
} terms;

terms agree(link_kind link, offer sender, offer receiver);

typedef struct {
    uint8_t flags;
    uint8_t type;
    cc_bytes value;
} attribute;

void put_attribute(writer *out, attribute item);
bool take_attribute(reader *in, attribute *item);
/* The first of that type. */
bool find_attribute(cc_bytes attributes, uint8_t type, attribute *item);
/* ORIGIN, AS_PATH, NEXT_HOP unless it is empty, and LOCAL_PREF unless the link is external. */
void put_usual_attributes(writer *out, link_kind link, cc_bytes path, cc_bytes next_hop);
/* MP_REACH_NLRI, or MP_UNREACH_NLRI if there is no next hop. */
void put_multiprotocol(writer *out, family kind, cc_bytes next_hop, cc_bytes prefixes);
/* An UPDATE for a route that starts in the sender's AS, as any router must accept it. A
 * `community` of 0 is left out. */
void put_own_route(writer *out, terms agreed, prefix route, address next_hop, uint32_t community);

/* Prefixes stand in an UPDATE's own fields, in its multiprotocol attributes, or both. */
typedef struct {
    reader own, multiprotocol;
    family multiprotocol_family;
} prefix_fields;

typedef struct {
    prefix_fields withdrawn, announced;
    cc_bytes attributes;
    cc_bytes multiprotocol_next_hop;
} update;

/* Leaves out the prefixes of other families than IPv4 and IPv6 unicast. */
update read_update(cc_bytes body);
bool next_prefix(prefix_fields *fields, prefix *route);
bool announces(update message, prefix route);
/* From NEXT_HOP or MP_REACH_NLRI, whichever goes with the route. */
cc_bytes next_hop_of(update message, prefix route);

#endif
