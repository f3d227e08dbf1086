#include "describe.h"

#include "as_path.h"

#include <stdio.h>
#include <stdlib.h>

enum { RESTART_STATE_BIT = 0x80 };

static cc_value *number_value(cc_bytes value, size_t width)
{
    return value.size == width ? host->new_integer(number_in(value, 0, width)) : hex_value(value);
}

static cc_value *address_value(cc_bytes value)
{
    address read;
    return address_from(value, &read) ? host->new_text(address_text(read).text) : hex_value(value);
}

static cc_value *dotted_value(cc_bytes value)
{
    return value.size == 4 ? address_value(value) : hex_value(value);
}

static cc_value *dotted_list(cc_bytes value)
{
    cc_value *list = host->new_array();
    for (; value.size > 0; value = rest_from(value, 4))
        host->append(list, dotted_value(first_bytes(value, 4)));
    return list;
}

/* Numbers joined by colons, sorted because their order is free. */
static cc_value *community_list(cc_bytes value, size_t parts, size_t width)
{
    text_set found = {0};
    for (; value.size >= parts * width; value = rest_from(value, parts * width)) {
        char text[3 * sizeof "4294967295"], *end = text;
        for (size_t i = 0; i < parts; i++)
            end += sprintf(end, "%s%u", i ? ":" : "", number_in(value, i * width, width));
        add_text(&found, text_bytes(text));
    }
    return sorted_array(&found);
}

static cc_value *path_value(cc_bytes value, size_t as_width)
{
    as_path path;
    if (!read_as_path(value, as_width, &path))
        return hex_value(value);
    char *text = normal_path_text(&path);
    cc_value *made = host->new_text(text);
    free(text);
    return made;
}

static cc_value *aggregator_value(cc_bytes value, size_t as_width)
{
    address speaker;
    if (value.size != as_width + 4 || !address_from(rest_from(value, as_width), &speaker))
        return hex_value(value);
    char text[sizeof "4294967295 " + sizeof(spelled)];
    (void)snprintf(text, sizeof text, "%u %s", number_in(value, 0, as_width),
                   address_text(speaker).text);
    return host->new_text(text);
}

static cc_value *attribute_value(attribute item)
{
    cc_value *made = host->new_object();
    host->set(made, "type", host->new_integer(item.type));
    host->set(made, "flags", host->new_integer(item.flags & (OPTIONAL | TRANSITIVE | PARTIAL)));
    host->set(made, "value", hex_value(item.value));
    return made;
}

#define TYPE_BIT(type) (UINT64_C(1) << (type))
/* They also hold whatever other prefixes the router chose to pack into the message. */
#define MULTIPROTOCOL_TYPES (TYPE_BIT(MP_REACH_NLRI) | TYPE_BIT(MP_UNREACH_NLRI))

/* By type, since their order is free. */
static cc_value *attribute_list(cc_bytes attributes, uint64_t types_left_out)
{
    cc_value *list = host->new_array();
    for (unsigned type = 0; type <= UINT8_MAX; type++) {
        reader in = read_from(attributes);
        if (type < 64 && (types_left_out & TYPE_BIT(type)))
            continue;
        for (attribute item; take_attribute(&in, &item);)
            if (item.type == type)
                host->append(list, attribute_value(item));
    }
    return list;
}

/* Null if the attribute is absent. */
static cc_value *value_of(cc_bytes attributes, uint8_t type, size_t as_width)
{
    attribute item;
    if (!find_attribute(attributes, type, &item))
        return host->new_null();
    switch (type) {
    case AS_PATH:
    case AS4_PATH:
        return path_value(item.value, as_width);
    case AGGREGATOR:
    case AS4_AGGREGATOR:
        return aggregator_value(item.value, as_width);
    case ORIGINATOR_ID:
        return dotted_value(item.value);
    default:
        return number_value(item.value, type == ORIGIN ? 1 : 4);
    }
}

static cc_bytes octets_of(cc_bytes attributes, uint8_t type)
{
    attribute item;
    find_attribute(attributes, type, &item);
    return item.value;
}

static cc_value *describe_common_part(update message, prefix route)
{
    cc_bytes attributes = message.attributes, next_hop = next_hop_of(message, route);
    cc_value *made = host->new_object();
    host->set(made, "origin", value_of(attributes, ORIGIN, 0));
    host->set(made, "nextHop",
              next_hop.size == 0
                  ? host->new_null()
                  : address_value(next_hop.size == 32 ? first_bytes(next_hop, 16) : next_hop));
    host->set(made, "med", value_of(attributes, MULTI_EXIT_DISC, 0));
    host->set(made, "localPref", value_of(attributes, LOCAL_PREF, 0));
    host->set(made, "originatorId", value_of(attributes, ORIGINATOR_ID, 0));
    host->set(made, "clusterList", dotted_list(octets_of(attributes, CLUSTER_LIST)));
    return made;
}

cc_value *describe_route(cc_bytes body, prefix route, size_t as_width)
{
    update message = read_update(body);
    cc_bytes attributes = message.attributes, next_hop = next_hop_of(message, route);
    cc_value *made = describe_common_part(message, route);
    host->set(made, "asPath", value_of(attributes, AS_PATH, as_width));
    host->set(made, "as4Path", value_of(attributes, AS4_PATH, 4));
    host->set(made, "linkLocalNextHop",
              next_hop.size == 32 ? address_value(rest_from(next_hop, 16)) : host->new_null());
    host->set(made, "aggregator", value_of(attributes, AGGREGATOR, as_width));
    host->set(made, "as4Aggregator", value_of(attributes, AS4_AGGREGATOR, 4));
    host->set(made, "communities", community_list(octets_of(attributes, COMMUNITIES), 2, 2));
    host->set(made, "largeCommunities",
              community_list(octets_of(attributes, LARGE_COMMUNITIES), 3, 4));
    host->set(made, "attributes", attribute_list(attributes, MULTIPROTOCOL_TYPES));
    return made;
}

cc_value *describe_fixed_part(cc_bytes body, prefix route, link_kind link)
{
    static const uint64_t shown_elsewhere =
        TYPE_BIT(ORIGIN) | TYPE_BIT(AS_PATH) | TYPE_BIT(NEXT_HOP) | TYPE_BIT(MULTI_EXIT_DISC) |
        TYPE_BIT(LOCAL_PREF) | TYPE_BIT(ORIGINATOR_ID) | TYPE_BIT(CLUSTER_LIST);
    update message = read_update(body);
    cc_value *made = describe_common_part(message, route);
    if (link != INTERNAL_LINK)
        host->set(made, "nextHop", host->new_null());
    if (link == MEMBER_LINK) {
        host->set(made, "med", host->new_null());
        host->set(made, "localPref", host->new_null());
    }
    host->set(made, "others",
              attribute_list(message.attributes, shown_elsewhere | MULTIPROTOCOL_TYPES));
    return made;
}

static cc_value *capability_value(capability item)
{
    writer value = WRITER(UINT8_MAX);
    put_bytes(&value, item.value);
    /* That bit tells how long the router has been running. */
    if (item.code == GRACEFUL_RESTART_CAPABILITY)
        value.data[0] &= (uint8_t)~RESTART_STATE_BIT;
    cc_value *made = host->new_object();
    host->set(made, "code", host->new_integer(item.code));
    host->set(made, "value", hex_value(written(&value)));
    return made;
}

cc_value *describe_open(cc_bytes body)
{
    open_message open = read_open(body);
    cc_value *made = host->new_object(), *capabilities = host->new_array();
    host->set(made, "version", host->new_integer(open.version));
    host->set(made, "myAS", host->new_integer(open.my_as));
    host->set(made, "holdTime", host->new_integer(open.hold_time));
    host->set(made, "identifier", dotted_value(open.identifier));
    /* By code, since their order is free. */
    for (unsigned code = 0; code <= UINT8_MAX; code++) {
        open_message rest = open;
        for (capability item; take_capability(&rest, &item);)
            if (item.code == code)
                host->append(capabilities, capability_value(item));
    }
    host->set(made, "capabilities", capabilities);
    return made;
}
