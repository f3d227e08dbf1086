#include "announcement.h"

#include "as_path.h"

#include <stdio.h>

enum { MAX_NEXT_HOPS = 3 };

static void put_given_attributes(writer *out, source in, const char *key)
{
    for (size_t i = 0; i < host->length(at(in, key)); i++) {
        source given = element_at(in, key, i);
        uint32_t flags = number_at(given, "flags", 0);
        put_number(out, 1, flags);
        put_number(out, 1, number_at(given, "type", 0));
        length_field length = begin_block(out, flags & EXTENDED_LENGTH ? 2 : 1);
        put_bytes(out, bytes_at(given, "value"));
        end_as_given(out, length, given, "length");
    }
    if (out->overflowed)
        refuse(in, key, "a length is above 255 without flag 16, or all are above 65535 octets");
}

static cc_bytes path_at(source in, const char *key, uint32_t usual_as, size_t as_width)
{
    as_path path = {1, {{usual_as, AS_SEQUENCE, true}}};
    const char *problem = at(in, key) ? parse_as_path(host->text(at(in, key), "\n"), &path) : NULL;
    if (problem)
        refuse(in, key, problem);
    writer out = WRITER(6 * MAX_PATH_HOPS);
    put_as_path(&out, &path, as_width);
    if (out.overflowed)
        refuse(in, key, "a segment in brackets holds at most 255 AS numbers");
    return keep_written(in.plan, &out);
}

/* Those of the addresses in `nextHop` that are of this family, or else the speaker's own. */
static cc_bytes next_hop_at(source in, node speaker, family kind)
{
    writer out = WRITER(MAX_NEXT_HOPS * sizeof(address));
    const char *text = at(in, "nextHop") ? host->text(at(in, "nextHop"), "?") : "";
    spelled word;
    address read;
    for (int used = 0; sscanf(text, "%49s%n", word.text, &used) == 1; text += used)
        if (!parse_address(word.text, &read))
            refuse(in, "nextHop", "must be addresses, such as 192.0.2.9 or 2001:db8::9 fe80::9");
        else if (read.family == kind)
            put_bytes(&out, address_bytes(&read));
    check_fit(in, "nextHop", &out);
    read = node_address(speaker, kind);
    if (out.size == 0)
        put_bytes(&out, address_bytes(&read));
    return keep_written(in.plan, &out);
}

/* Octets that are given as they are count as IPv4. */
static cc_bytes prefixes_at(source in, const char *key, family kind)
{
    writer out = WRITER(MAX_MESSAGE_SIZE);
    for (size_t i = 0; i < host->length(at(in, key)); i++) {
        const cc_value *item = host->element(at(in, key), i);
        prefix route;
        if (host->kind(item) == CC_OBJECT)
            put_bytes(&out, kind == IPV4 ? host->bytes(in.plan, item) : (cc_bytes){0});
        else if (!parse_prefix(host->text(item, ""), &route))
            refuse(in, key,
                   "a prefix is written as 203.0.113.0/24 or 2001:db8:1::/48, with zeros in unsent "
                   "octets");
        else if (is_probe_route(route))
            refuse(in, key,
                   "the host routes in 198.18.0.0/23 and 2001:2::/119 are the driver's own");
        else if (route.start.family == kind)
            put_prefix(&out, route);
    }
    check_fit(in, key, &out);
    return keep_written(in.plan, &out);
}

static cc_bytes announced_at(source in, prefix usual, family kind)
{
    if (at(in, "nlri") || usual.start.family != kind)
        return prefixes_at(in, "nlri", kind);
    writer out = WRITER(sizeof usual);
    put_prefix(&out, usual);
    return keep_written(in.plan, &out);
}

bool names_ipv6(source in)
{
    return prefixes_at(in, "nlri", IPV6).size + prefixes_at(in, "withdrawn", IPV6).size > 0;
}

/* Multiprotocol attributes come first, as RFC 7606 5.1 asks. */
static void put_attributes(writer *out, source in, usual_update usual, bool announces_ipv4)
{
    cc_bytes withdrawn = prefixes_at(in, "withdrawn", IPV6);
    cc_bytes announced = announced_at(in, usual.route, IPV6);
    if (withdrawn.size > 0)
        put_multiprotocol(out, IPV6, (cc_bytes){0}, withdrawn);
    if (announced.size > 0)
        put_multiprotocol(out, IPV6, next_hop_at(in, usual.speaker, IPV6), announced);

    bool is_for_ipv6 = !announces_ipv4 && usual.route.start.family == IPV6;
    cc_bytes next_hop = next_hop_at(in, usual.speaker, IPV4);
    cc_bytes path = path_at(in, "asPath", usual.first_as, usual.agreed.as_width);
    if (at(in, "attributes"))
        put_given_attributes(out, in, "attributes");
    else
        put_usual_attributes(out, usual.agreed.link, path, is_for_ipv6 ? (cc_bytes){0} : next_hop);
    if (at(in, "as4Path"))
        put_attribute(out,
                      (attribute){OPTIONAL | TRANSITIVE, AS4_PATH, path_at(in, "as4Path", 0, 4)});
    put_given_attributes(out, in, "moreAttributes");
}

void put_update(writer *out, source in, usual_update usual)
{
    source frame = part_at(in, "update");
    cc_bytes announced = announced_at(in, usual.route, IPV4);
    length_field message = begin_framed(out, UPDATE, frame);
    length_field withdrawn = begin_block(out, 2);
    put_bytes(out, prefixes_at(in, "withdrawn", IPV4));
    end_as_given(out, withdrawn, frame, "withdrawnLength");
    length_field attributes = begin_block(out, 2);
    put_attributes(out, in, usual, announced.size > 0);
    put_bytes(out, bytes_at(frame, "afterAttributes"));
    end_as_given(out, attributes, frame, "attributesLength");
    put_bytes(out, announced);
    end_as_given(out, message, frame, "length");
    check_fit(in, "update", out);
}
