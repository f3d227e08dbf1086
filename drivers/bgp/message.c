#include "message.h"

#include "as_path.h"

enum { DEFAULT_LOCAL_PREF = 100, EXTENDED_PARAMETERS = 255 };

open_message read_open(cc_bytes body)
{
    reader in = read_from(body);
    open_message open = {.version = take_number(&in, 1), .length_width = 1};
    open.my_as = take_number(&in, 2);
    open.hold_time = take_number(&in, 2);
    open.identifier = take_bytes(&in, 4);
    if (number_in(in.rest, 0, 1) != 0 && number_in(in.rest, 1, 1) == EXTENDED_PARAMETERS) {
        take_bytes(&in, 2);
        open.length_width = 2;
    }
    open.parameters = take_block(&in, open.length_width);
    return open;
}

bool take_capability(open_message *from, capability *item)
{
    while (from->capabilities.rest.size == 0) {
        if (from->parameters.rest.size == 0)
            return false;
        uint32_t type = take_number(&from->parameters, 1);
        reader content = take_block(&from->parameters, from->length_width);
        if (type == CAPABILITIES_PARAMETER)
            from->capabilities = content;
    }
    item->code = (uint8_t)take_number(&from->capabilities, 1);
    item->value = take_block(&from->capabilities, 1).rest;
    return true;
}

offer read_offer(cc_bytes body)
{
    open_message open = read_open(body);
    offer offered = {
        .as = open.my_as, .as_width = 2, .hold_time = open.hold_time, .is_plain = true};
    for (capability item; take_capability(&open, &item);) {
        if (item.code == REFRESH_CAPABILITY) {
            offered.refresh = true;
        } else if (item.code == FOUR_OCTET_AS_CAPABILITY && item.value.size == 4) {
            offered.as = number_in(item.value, 0, 4);
            offered.as_width = 4;
        } else if (item.code == MULTIPROTOCOL_CAPABILITY && item.value.size == 4) {
            family kind = family_named(number_in(item.value, 0, 2), number_in(item.value, 3, 1));
            offered.names_families = true;
            offered.families |= kind < FAMILY_COUNT ? FAMILY_BIT(kind) : 0;
        } else {
            offered.extended_messages |= item.code == EXTENDED_MESSAGE_CAPABILITY;
            offered.is_plain = false;
        }
    }
    if (!offered.names_families)
        offered.families = FAMILY_BIT(IPV4);
    return offered;
}

terms agree(link_kind link, offer sender, offer receiver)
{
    return (terms){.link = link,
                   .sender_as = sender.as,
                   .as_width = sender.as_width == 4 && receiver.as_width == 4 ? 4 : 2,
                   .families = sender.families & receiver.families,
                   .largest_message =
                       receiver.extended_messages ? MAX_MESSAGE_SIZE : USUAL_MESSAGE_LIMIT};
}

void put_attribute(writer *out, attribute item)
{
    bool is_long = item.value.size > UINT8_MAX;
    put_number(out, 1, item.flags | (is_long ? EXTENDED_LENGTH : 0));
    put_number(out, 1, item.type);
    put_block(out, is_long ? 2 : 1, item.value);
}

bool take_attribute(reader *in, attribute *item)
{
    item->flags = (uint8_t)take_number(in, 1);
    item->type = (uint8_t)take_number(in, 1);
    item->value = take_block(in, item->flags & EXTENDED_LENGTH ? 2 : 1).rest;
    return !in->failed;
}

bool find_attribute(cc_bytes attributes, uint8_t type, attribute *item)
{
    for (reader in = read_from(attributes); take_attribute(&in, item);)
        if (item->type == type)
            return true;
    *item = (attribute){0};
    return false;
}

static void put_number_attribute(writer *out, uint8_t flags, uint8_t type, uint32_t number)
{
    writer value = WRITER(4);
    put_number(&value, 4, number);
    put_attribute(out, (attribute){flags, type, written(&value)});
}

void put_usual_attributes(writer *out, link_kind link, cc_bytes path, cc_bytes next_hop)
{
    static const uint8_t igp = 0;
    put_attribute(out, (attribute){TRANSITIVE, ORIGIN, {&igp, 1}});
    put_attribute(out, (attribute){TRANSITIVE, AS_PATH, path});
    if (next_hop.size > 0)
        put_attribute(out, (attribute){TRANSITIVE, NEXT_HOP, next_hop});
    if (link != EXTERNAL_LINK)
        put_number_attribute(out, TRANSITIVE, LOCAL_PREF, DEFAULT_LOCAL_PREF);
}

void put_multiprotocol(writer *out, family kind, cc_bytes next_hop, cc_bytes prefixes)
{
    writer value = {0};
    put_number(&value, 2, AFI_OF(kind));
    put_number(&value, 1, SAFI_UNICAST);
    if (next_hop.size > 0) {
        put_block(&value, 1, next_hop);
        put_number(&value, 1, 0); /* reserved */
    }
    put_bytes(&value, prefixes);
    put_attribute(out, (attribute){OPTIONAL, next_hop.size > 0 ? MP_REACH_NLRI : MP_UNREACH_NLRI,
                                   written(&value)});
    writer_free(&value);
}

void put_own_route(writer *out, terms agreed, prefix route, address next_hop, uint32_t community)
{
    as_path first_hop;
    first_hop.count = agreed.link != INTERNAL_LINK;
    first_hop.hops[0] = (hop){agreed.sender_as,
                              agreed.link == MEMBER_LINK ? AS_CONFED_SEQUENCE : AS_SEQUENCE, true};
    writer path = WRITER(6), announced = WRITER(sizeof route);
    put_as_path(&path, &first_hop, agreed.as_width);
    put_prefix(&announced, route);
    bool in_own_field = route.start.family == IPV4;

    length_field message = begin_message(out, UPDATE, (cc_bytes){0});
    put_number(out, 2, 0); /* nothing withdrawn */
    length_field attributes = begin_block(out, 2);
    if (!in_own_field)
        put_multiprotocol(out, route.start.family, address_bytes(&next_hop), written(&announced));
    put_usual_attributes(out, agreed.link, written(&path),
                         in_own_field ? address_bytes(&next_hop) : (cc_bytes){0});
    if (community)
        put_number_attribute(out, OPTIONAL | TRANSITIVE, COMMUNITIES, community);
    end_block(out, attributes);
    if (in_own_field)
        put_bytes(out, written(&announced));
    end_block(out, message);
}

update read_update(cc_bytes body)
{
    reader in = read_from(body);
    update message = {.withdrawn.own = take_block(&in, 2)};
    reader attributes = take_block(&in, 2);
    message.attributes = attributes.rest;
    message.announced.own = in;
    for (attribute item; take_attribute(&attributes, &item);) {
        reader value = read_from(item.value);
        uint32_t afi = take_number(&value, 2);
        family kind = family_named(afi, take_number(&value, 1));
        if (kind == FAMILY_COUNT || (item.type != MP_REACH_NLRI && item.type != MP_UNREACH_NLRI))
            continue;
        if (item.type == MP_REACH_NLRI) {
            message.multiprotocol_next_hop = take_block(&value, 1).rest;
            take_bytes(&value, 1); /* reserved */
        }
        prefix_fields *fields =
            item.type == MP_REACH_NLRI ? &message.announced : &message.withdrawn;
        fields->multiprotocol = value;
        fields->multiprotocol_family = kind;
    }
    return message;
}

bool next_prefix(prefix_fields *fields, prefix *route)
{
    return take_prefix(&fields->own, IPV4, route) ||
           take_prefix(&fields->multiprotocol, fields->multiprotocol_family, route);
}

bool announces(update message, prefix route)
{
    for (prefix found; next_prefix(&message.announced, &found);)
        if (same_prefix(found, route))
            return true;
    return false;
}

cc_bytes next_hop_of(update message, prefix route)
{
    message.announced.own = (reader){0};
    if (announces(message, route))
        return message.multiprotocol_next_hop;
    attribute item;
    find_attribute(message.attributes, NEXT_HOP, &item);
    return item.value;
}
