#include "prefix.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int socket_family;
    uint8_t size;
    address nodes, probes;
} families[FAMILY_COUNT] = {
    [IPV4] = {AF_INET, 4, {IPV4, {192, 0, 2}}, {IPV4, {198, 18}}},
    [IPV6] = {AF_INET6, 16, {IPV6, {0x20, 0x01, 0x0d, 0xb8}}, {IPV6, {0x20, 0x01, 0, 2}}},
};

family family_named(uint32_t afi, uint32_t safi)
{
    family kind = IPV4;
    while (kind < FAMILY_COUNT && (afi != AFI_OF(kind) || safi != SAFI_UNICAST))
        kind++;
    return kind;
}

void put_family(writer *out, family kind)
{
    put_number(out, 2, AFI_OF(kind));
    put_number(out, 2, SAFI_UNICAST);
}

size_t address_size(family kind)
{
    return families[kind].size;
}

static size_t octets_for(size_t bits)
{
    return (bits + 7) / 8;
}

static address first_bits(address whole, size_t count)
{
    for (size_t i = count / 8; i < sizeof whole.octets; i++)
        whole.octets[i] &= i == count / 8 ? (uint8_t)(0xff00U >> count % 8) : 0;
    return whole;
}

static address numbered(address base, unsigned number)
{
    size_t size = address_size(base.family);
    base.octets[size - 2] |= (uint8_t)(number >> 8);
    base.octets[size - 1] = (uint8_t)number;
    return base;
}

address node_address(unsigned number, family kind)
{
    return numbered(families[kind].nodes, number);
}

prefix probe_route(unsigned number, family kind)
{
    return (prefix){numbered(families[kind].probes, number), (uint8_t)(8 * address_size(kind))};
}

unsigned probe_number(prefix route)
{
    return number_in(address_bytes(&route.start), address_size(route.start.family) - 2, 2);
}

bool is_probe_route(prefix route)
{
    return same_prefix(route,
                       probe_route(probe_number(route) % (2 * SENTINELS), route.start.family));
}

cc_bytes address_bytes(const address *of)
{
    return (cc_bytes){of->octets, address_size(of->family)};
}

bool address_from(cc_bytes octets, address *read)
{
    *read = (address){.family = octets.size == address_size(IPV4) ? IPV4 : IPV6};
    if (octets.size != address_size(read->family))
        return false;
    memcpy(read->octets, octets.data, octets.size);
    return true;
}

bool is_host_address(address given)
{
    if (given.family == IPV4) /* not this network, loopback, multicast or reserved */
        return given.octets[0] != 0 && given.octets[0] != 127 && given.octets[0] < 224;
    return given.octets[0] != 0xff && !same_address(given, (address){.family = given.family});
}

bool parse_address(const char *text, address *read)
{
    *read = (address){.family = strchr(text, ':') ? IPV6 : IPV4};
    return inet_pton(families[read->family].socket_family, text, read->octets) == 1;
}

bool parse_prefix(const char *text, prefix *route)
{
    char start[INET6_ADDRSTRLEN], digits[4], beyond;
    if (sscanf(text, "%45[0-9a-fA-F.:]/%3[0-9]%c", start, digits, &beyond) != 2 ||
        !parse_address(start, &route->start))
        return false;
    size_t length = strtoul(digits, NULL, 10);
    route->length = (uint8_t)length;
    return length <= 8 * address_size(route->start.family) &&
           !(digits[0] == '0' && strlen(digits) > 2) &&
           same_address(first_bits(route->start, 8 * octets_for(length)), route->start);
}

spelled address_text(address given)
{
    spelled out = {0};
    inet_ntop(families[given.family].socket_family, given.octets, out.text, sizeof out.text);
    return out;
}

spelled prefix_text(prefix route)
{
    spelled out = address_text(route.start);
    size_t used = strlen(out.text);
    (void)snprintf(out.text + used, sizeof out.text - used, "/%u", route.length);
    return out;
}

prefix without_trailing_bits(prefix route)
{
    return (prefix){first_bits(route.start, route.length), route.length};
}

bool same_address(address one, address other)
{
    return same_bytes(address_bytes(&one), address_bytes(&other));
}

bool same_prefix(prefix one, prefix other)
{
    return one.length == other.length && same_address(one.start, other.start);
}

void put_prefix(writer *out, prefix route)
{
    put_number(out, 1, route.length);
    put_bytes(out, (cc_bytes){route.start.octets, octets_for(route.length)});
}

bool take_prefix(reader *in, family kind, prefix *route)
{
    if (in->rest.size == 0)
        return false;
    prefix taken = {.start.family = (uint8_t)kind, .length = (uint8_t)take_number(in, 1)};
    in->failed |= taken.length > 8 * address_size(kind);
    for (size_t i = 0; !in->failed && i < octets_for(taken.length); i++)
        taken.start.octets[i] = (uint8_t)take_number(in, 1);
    if (!in->failed)
        *route = without_trailing_bits(taken);
    return !in->failed;
}
