#include "adj_rib.h"

#include <stdlib.h>

/* Leaves out the prefixes of multiprotocol attributes, which a refresh may pack differently. */
static uint64_t attributes_digest(const update *message)
{
    uint64_t digest = digest_with(EMPTY_DIGEST, message->multiprotocol_next_hop);
    reader attributes = read_from(message->attributes);
    for (attribute item; take_attribute(&attributes, &item);) {
        if (item.type == MP_REACH_NLRI || item.type == MP_UNREACH_NLRI)
            continue;
        const uint8_t header[] = {item.flags, item.type, (uint8_t)item.value.size};
        digest = digest_with(digest_with(digest, (cc_bytes){header, sizeof header}), item.value);
    }
    return digest | 1;
}

static size_t place_of(const adj_rib *told, prefix route)
{
    size_t i = 0;
    while (i < told->count && !same_prefix(told->routes[i].route, route))
        i++;
    return i;
}

static bool changes(adj_rib *told, prefix route, uint64_t digest)
{
    size_t i = place_of(told, route);
    if (i == MAX_TOLD_PREFIXES) {
        told->overflowed = true;
        return true;
    }
    if (!told->routes)
        told->routes = calloc(MAX_TOLD_PREFIXES, sizeof(told_route));
    if (!told->routes)
        abort();
    if (i == told->count)
        told->routes[told->count++] = (told_route){route, 0};
    bool differs = told->routes[i].digest != digest;
    told->routes[i].digest = digest;
    return differs;
}

typedef struct {
    bool has_prefix;
    bool has_news;
} tally;

static void take_in(adj_rib *told, prefix_fields fields, uint64_t digest, tally *seen)
{
    for (prefix route; next_prefix(&fields, &route);) {
        seen->has_prefix = true;
        seen->has_news |= !is_probe_route(route) && changes(told, route, digest);
    }
}

/* It is empty, or has only an MP_UNREACH_NLRI with no prefix. */
static bool is_end_of_rib(cc_bytes body, update message)
{
    reader attributes = read_from(message.attributes);
    attribute only;
    return body.size == 4 + message.attributes.size &&
           (body.size == 4 || (take_attribute(&attributes, &only) && attributes.rest.size == 0 &&
                               only.type == MP_UNREACH_NLRI && only.value.size == 3));
}

bool brings_news(adj_rib *told, cc_bytes body, prefix observed)
{
    update message = read_update(body);
    tally seen = {0};
    take_in(told, message.withdrawn, 0, &seen);
    take_in(told, message.announced, attributes_digest(&message), &seen);
    if (seen.has_news && announces(message, observed)) {
        told->observed.size = 0;
        put_bytes(&told->observed, body);
    }
    if (seen.has_prefix || is_end_of_rib(body, message))
        return seen.has_news;

    /* Anything else is for the peer to judge. */
    uint64_t previous = told->last_other;
    told->last_other = digest_with(EMPTY_DIGEST, body);
    return told->last_other != previous;
}

bool holds(const adj_rib *told, prefix route)
{
    size_t i = place_of(told, route);
    return i < told->count && told->routes[i].digest != 0;
}

void adj_rib_clear(adj_rib *told)
{
    free(told->routes);
    writer_free(&told->observed);
    *told = (adj_rib){0};
}
