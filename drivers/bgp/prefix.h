/* IPv4 and IPv6 addresses and prefixes, and the ones that every topology uses. */
#ifndef BGP_PREFIX_H
#define BGP_PREFIX_H

#include "frame.h"

/* Both are unicast. */
typedef enum { IPV4, IPV6, FAMILY_COUNT } family;
typedef unsigned family_set;
#define FAMILY_BIT(kind) (1U << (kind))
#define AFI_OF(kind) ((kind) + 1U)
enum { SAFI_UNICAST = 1 };

/* FAMILY_COUNT for any other. */
family family_named(uint32_t afi, uint32_t safi);
/* As in a capability or a ROUTE-REFRESH: AFI, a reserved octet, SAFI. */
void put_family(writer *out, family kind);

typedef struct {
    uint8_t family;
    uint8_t octets[16];
} address;

typedef struct {
    address start;
    uint8_t length;
} prefix;

typedef struct {
    char text[sizeof "ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255/128"];
} spelled;

/* A node's addresses are 192.0.2.NODE, which is also its BGP identifier, and 2001:db8::NODE. */
typedef enum { R1 = 1, R2, R3, RIVAL, LISTENER, MARKER_PEER = 8 } node;
address node_address(unsigned number, family kind);

#define DEFAULT_PREFIX ((prefix){{IPV4, {203, 0, 113}}, 24})

/* The driver's own host routes, in 198.18.0.0/23 and 2001:2::/119; see settle.c. */
enum { SENTINELS = 0x100 }; /* the number of the first; markers are below it */
prefix probe_route(unsigned number, family kind);
bool is_probe_route(prefix route);
unsigned probe_number(prefix route);

size_t address_size(family kind);
/* A view into `of`. */
cc_bytes address_bytes(const address *of);
/* False unless there are 4 or 16 octets. */
bool address_from(cc_bytes octets, address *read);
/* Neither all zeros, nor multicast or broadcast. */
bool is_host_address(address given);

bool parse_address(const char *text, address *read);
/* Keeps the bits beyond the length, as far as the last octet that is sent; refuses any others. */
bool parse_prefix(const char *text, prefix *route);
spelled address_text(address given);
spelled prefix_text(prefix route);
prefix without_trailing_bits(prefix route);
bool same_address(address one, address other);
bool same_prefix(prefix one, prefix other);

void put_prefix(writer *out, prefix route);
/* False at the end of the field, and at a malformed prefix. */
bool take_prefix(reader *in, family kind, prefix *route);

#endif
