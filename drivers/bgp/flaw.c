#include "flaw.h"

#include "as_path.h"

#include <stdio.h>

typedef struct {
    const char *name;
    uint8_t flags;
    uint8_t size; /* with `is_list`, of one element; for AGGREGATOR, without the AS number */
    bool is_list;
    remedy remedy; /* if it is malformed */
    citation on_receipt, definition;
} attribute_rules;

enum { WELL_KNOWN = TRANSITIVE, PASSED_ON = OPTIONAL | TRANSITIVE, ANY_SIZE = 255 };

// clang-format off
static const attribute_rules known[] = {
    [ORIGIN]           = {"ORIGIN",           WELL_KNOWN, 1,        false, WITHDRAW_ROUTE,    {7606, "7.1"},  {4271, "4.3"}},
    [AS_PATH]          = {"AS_PATH",          WELL_KNOWN, ANY_SIZE, false, WITHDRAW_ROUTE,    {7606, "7.2"},  {4271, "4.3"}},
    [NEXT_HOP]         = {"NEXT_HOP",         WELL_KNOWN, 4,        false, WITHDRAW_ROUTE,    {7606, "7.3"},  {4271, "4.3"}},
    [MULTI_EXIT_DISC]  = {"MULTI_EXIT_DISC",  OPTIONAL,   4,        false, WITHDRAW_ROUTE,    {7606, "7.4"},  {4271, "4.3"}},
    [LOCAL_PREF]       = {"LOCAL_PREF",       WELL_KNOWN, 4,        false, WITHDRAW_ROUTE,    {7606, "7.5"},  {4271, "4.3"}},
    [ATOMIC_AGGREGATE] = {"ATOMIC_AGGREGATE", WELL_KNOWN, 0,        false, DISCARD_ATTRIBUTE, {7606, "7.6"},  {4271, "4.3"}},
    [AGGREGATOR]       = {"AGGREGATOR",       PASSED_ON,  4,        false, DISCARD_ATTRIBUTE, {7606, "7.7"},  {6793, "3"}},
    [COMMUNITIES]      = {"COMMUNITIES",      PASSED_ON,  4,        true,  WITHDRAW_ROUTE,    {7606, "7.8"},  {7606, "7.8"}},
    [ORIGINATOR_ID]    = {"ORIGINATOR_ID",    OPTIONAL,   4,        false, WITHDRAW_ROUTE,    {7606, "7.9"},  {4456, "8"}},
    [CLUSTER_LIST]     = {"CLUSTER_LIST",     OPTIONAL,   4,        true,  WITHDRAW_ROUTE,    {7606, "7.10"}, {4456, "8"}},
    [MP_REACH_NLRI]    = {"MP_REACH_NLRI",    OPTIONAL,   ANY_SIZE, false, RESET_SESSION,     {7606, "5.3"},  {4760, "3"}},
    [MP_UNREACH_NLRI]  = {"MP_UNREACH_NLRI",  OPTIONAL,   ANY_SIZE, false, RESET_SESSION,     {7606, "5.3"},  {4760, "4"}},
    [EXTENDED_COMMUNITIES] = {"EXTENDED COMMUNITIES", PASSED_ON, 8, true,  WITHDRAW_ROUTE,    {7606, "7.14"}, {4360, "2"}},
    [AS4_PATH]         = {"AS4_PATH",         PASSED_ON,  ANY_SIZE, false, DISCARD_ATTRIBUTE, {6793, "6"},    {6793, "3"}},
    [AS4_AGGREGATOR]   = {"AS4_AGGREGATOR",   PASSED_ON,  8,        false, DISCARD_ATTRIBUTE, {6793, "6"},    {6793, "3"}},
    [LARGE_COMMUNITIES] = {"LARGE_COMMUNITY", PASSED_ON,  12,       true,  WITHDRAW_ROUTE,    {8092, "6"},    {8092, "3"}},
};
// clang-format on

static const citation update_format = {4271, "4.3"}, revised_handling = {7606, "3"}, none;

typedef struct {
    flaws *list;
    terms agreed;
    update message;
    const char *name;       /* of the attribute at hand, which follows a flaw's words */
    bool may_be_unread;     /* a sender that does not know its type passes it on as it came */
    family_set confined_to; /* for the flaws of the attribute at hand */
} review;

static void add(review *at, remedy what_to_do, const char *words, citation on_receipt,
                citation on_sending)
{
    flaw found = {.remedy = what_to_do,
                  .on_receipt = on_receipt,
                  .on_sending = on_sending,
                  .confined_to = at->confined_to};
    (void)snprintf(found.what, sizeof found.what, "%s%s", words, at->name);
    if (at->may_be_unread)
        found.on_sending = none;
    if (at->list->count == 0 || what_to_do > at->list->strongest.remedy)
        at->list->strongest = found;
    if (at->list->count < MAX_FLAWS)
        at->list->found[at->list->count++] = found;
}

static void add_unknown(review *at)
{
    add(at, UNKNOWN_REMEDY, "", none, none);
}

static bool has_whole_prefixes(reader field, family kind)
{
    for (prefix route; take_prefix(&field, kind, &route);)
        continue;
    return !field.failed;
}

static void check_multiprotocol(review *at, attribute item)
{
    const attribute_rules *rules = &known[item.type];
    reader in = read_from(item.value);
    uint32_t afi = take_number(&in, 2);
    family kind = family_named(afi, take_number(&in, 1));
    if (!in.failed && (kind == FAMILY_COUNT || !(at->agreed.families & FAMILY_BIT(kind)))) {
        add(at, UNKNOWN_REMEDY, "a family that was not agreed in ", none, (citation){4760, "8"});
        return;
    }
    at->confined_to = in.failed ? 0 : FAMILY_BIT(kind);
    if (!in.failed && item.type == MP_REACH_NLRI) {
        cc_bytes next_hop = take_block(&in, 1).rest;
        address global;
        if (take_number(&in, 1) != 0)
            add(at, UNKNOWN_REMEDY, "a reserved octet that is not zero in ", rules->definition,
                rules->definition);
        if (next_hop.size != address_size(kind) && next_hop.size != 32 &&
            next_hop.size != address_size(IPV6))
            add(at, next_hop.size == 4 ? UNKNOWN_REMEDY : RESET_SESSION,
                "a next hop of the wrong length in ", (citation){7606, "7.11"}, rules->definition);
        else if (!address_from(first_bytes(next_hop, 16), &global) || global.family != kind ||
                 next_hop.size == 32 || !same_address(global, node_address(R1, kind)))
            add_unknown(at); /* a router may take any next hop that it dislikes for malformed */
    }
    if (in.failed || !has_whole_prefixes(in, kind))
        add(at, RESET_SESSION, "a malformed ", rules->on_receipt, rules->definition);
    at->confined_to = 0;
}

/* A receiver may check that the path is one that this peer could have sent. Over the first
 * AS it may even reset the session, if it is so configured (RFC 7606 7.2). */
static void check_first_hop(review *at, const as_path *path)
{
    link_kind link = at->agreed.link;
    uint32_t own = at->agreed.as_width == 2 && at->agreed.sender_as > UINT16_MAX
                       ? AS_TRANS
                       : at->agreed.sender_as;
    uint8_t first_type = link == MEMBER_LINK ? AS_CONFED_SEQUENCE : AS_SEQUENCE;
    if (link != INTERNAL_LINK &&
        (path->count == 0 || path->hops[0].as != own || path->hops[0].segment_type != first_type))
        add(at, UNKNOWN_REMEDY, "another AS than the sender's at the start of ",
            known[AS_PATH].on_receipt, none);
    else if (link == EXTERNAL_LINK && path_has_confederation(path))
        add(at, KEEP_SESSION, "confederation segments in an outsider's ", known[AS_PATH].on_receipt,
            none);
    else if (path_has_segment(path, AS_SET) || path_has_segment(path, AS_CONFED_SET))
        add(at, KEEP_SESSION, "a set in ", update_format, none); /* RFC 9774 withdraws it */
}

/* An AS4_PATH as long as AS_PATH replaces all of it, and so gives the first AS (RFC 6793 4.2.3). */
static bool replaces_first_hop(const review *at, const as_path *wide)
{
    attribute item;
    as_path narrow;
    return at->agreed.link == EXTERNAL_LINK && wide->hops[0].as != at->agreed.sender_as &&
           find_attribute(at->message.attributes, AS_PATH, &item) &&
           read_as_path(item.value, 2, &narrow) && narrow.count == wide->count;
}

static void add_zero_in_path(review *at, attribute item, const as_path *path)
{
    add(at, known[item.type].remedy, "AS 0 in ", (citation){7607, "2"}, (citation){7607, "2"});
    if (item.type == AS_PATH)
        check_first_hop(at, path);
}

static void check_path(review *at, attribute item)
{
    const attribute_rules *rules = &known[item.type];
    as_path path;
    if (!read_as_path(item.value, item.type == AS_PATH ? at->agreed.as_width : 4, &path) ||
        (item.type == AS4_PATH && path.count == 0))
        add(at, rules->remedy, "a malformed ", rules->on_receipt, rules->definition);
    else if (path_has_number(&path, 0))
        add_zero_in_path(at, item, &path);
    else if (item.type == AS_PATH)
        check_first_hop(at, &path);
    else if (path_has_confederation(&path))
        add(at, DISCARD_ATTRIBUTE, "confederation segments in ", rules->on_receipt,
            rules->definition);
    else if (path_has_segment(&path, AS_SET))
        add(at, KEEP_SESSION, "a set in ", rules->definition, none);
    else if (replaces_first_hop(at, &path))
        add_unknown(at);
    else
        add(at, ACCEPT, "a well-formed ", (citation){6793, "4.2.3"}, none);
}

static bool repeats_an_element(cc_bytes list, size_t size)
{
    for (size_t later = size; later < list.size; later += size)
        for (size_t earlier = 0; earlier < later; earlier += size)
            if (memcmp(list.data + earlier, list.data + later, size) == 0)
                return true;
    return false;
}

static void check_value(review *at, attribute item)
{
    const attribute_rules *rules = &known[item.type];
    size_t size = rules->size + (item.type == AGGREGATOR ? at->agreed.as_width : 0);
    bool is_aggregator = item.type == AGGREGATOR || item.type == AS4_AGGREGATOR;
    address given;
    if (item.type == AS_PATH || item.type == AS4_PATH)
        check_path(at, item);
    else if (item.type == MP_REACH_NLRI || item.type == MP_UNREACH_NLRI)
        check_multiprotocol(at, item);
    else if (rules->is_list ? item.value.size == 0 || item.value.size % size
                            : item.value.size != size)
        add(at, rules->remedy, "a wrong length for ", rules->on_receipt, rules->definition);
    else if (item.type == ORIGIN && item.value.data[0] > 2)
        add(at, rules->remedy, "an undefined value in ", rules->on_receipt, rules->definition);
    else if (is_aggregator && number_in(item.value, 0, size - 4) == 0)
        add(at, rules->remedy, "AS 0 in ", (citation){7607, "2"}, (citation){7607, "2"});
    else if (item.type == LARGE_COMMUNITIES && repeats_an_element(item.value, size))
        add(at, ACCEPT, "a repeated value in ", rules->on_receipt, rules->definition);
    else if (item.type == NEXT_HOP && address_from(item.value, &given) && !is_host_address(given))
        add(at, KEEP_SESSION, "no host's address in ", revised_handling, none);
    else if (item.type == NEXT_HOP && !same_address(given, node_address(R1, IPV4)))
        add(at, KEEP_SESSION, "another's address in ", revised_handling, none);
}

static void check_known(review *at, attribute item)
{
    const attribute_rules *rules = &known[item.type];
    bool stays_inside =
        item.type == LOCAL_PREF || item.type == ORIGINATOR_ID || item.type == CLUSTER_LIST;
    bool is_ignored = stays_inside && at->agreed.link == EXTERNAL_LINK;
    bool is_for_old_speakers = item.type == AS4_PATH || item.type == AS4_AGGREGATOR;
    bool is_unused = item.type == NEXT_HOP && at->message.announced.own.rest.size == 0;
    if ((item.flags & PASSED_ON) != rules->flags) {
        bool may_discard = is_ignored || is_unused || rules->remedy == DISCARD_ATTRIBUTE;
        remedy usual = may_discard ? KEEP_SESSION : WITHDRAW_ROUTE;
        add(at, rules->remedy == RESET_SESSION ? UNKNOWN_REMEDY : usual, "wrong flags on ",
            revised_handling, rules->definition);
        /* It would be out of place with the right flags too. */
        if (is_ignored || (is_for_old_speakers && at->agreed.as_width == 4))
            add(at, DISCARD_ATTRIBUTE, "a misplaced ", rules->on_receipt, none);
    } else if ((item.flags & PARTIAL) && rules->flags != PASSED_ON) {
        add(at, UNKNOWN_REMEDY, "the partial bit on ", none, update_format);
    } else if (is_ignored) {
        add(at, DISCARD_ATTRIBUTE, "an outsider's ", rules->on_receipt, none);
    } else if (is_for_old_speakers && at->agreed.as_width == 4) {
        add(at, DISCARD_ATTRIBUTE, "four-octet AS numbers and yet ", (citation){6793, "4.1"},
            (citation){6793, "4.1"});
    } else if ((stays_inside && item.type != LOCAL_PREF && at->agreed.link == MEMBER_LINK) ||
               is_unused) {
        add_unknown(at);
    } else {
        at->may_be_unread = (item.flags & PARTIAL) && rules->is_list;
        check_value(at, item);
        at->may_be_unread = false;
    }
}

/* Many other types have rules of their own, which the driver does not know. */
static bool is_unassigned(uint8_t type)
{
    return (type >= 64 && type < 128) || (type >= 130 && type <= 240);
}

static void check_attribute(review *at, attribute item, bool is_repeat)
{
    bool is_known = item.type < COUNT(known) && known[item.type].name;
    at->name = "";
    if (item.flags & UNUSED_FLAGS)
        add(at, ACCEPT, "an unused flag bit set", update_format, update_format);
    if (!is_known && (!is_unassigned(item.type) || !(item.flags & OPTIONAL) ||
                      (item.flags & (TRANSITIVE | PARTIAL)) == PARTIAL))
        add_unknown(at);
    else if (!is_known && !is_repeat && !(item.flags & TRANSITIVE))
        add(at, ACCEPT, "an unknown non-transitive attribute", (citation){4271, "5"}, none);

    bool is_multiprotocol = item.type == MP_REACH_NLRI || item.type == MP_UNREACH_NLRI;
    at->name = is_known && (is_multiprotocol || !is_repeat) ? known[item.type].name : "";
    /* RFC 7606 3 does not say whether a repeat is discarded before its flags are checked. */
    bool has_wrong_flags = is_known && (item.flags & PASSED_ON) != known[item.type].flags;
    remedy for_repeat = has_wrong_flags ? KEEP_SESSION : DISCARD_ATTRIBUTE;
    if (is_repeat)
        add(at, is_multiprotocol ? RESET_SESSION : for_repeat,
            is_multiprotocol ? "a second " : "a repeated attribute", revised_handling,
            (citation){4271, "5"});
    else if (is_known)
        check_known(at, item);
}

static void check_presence(review *at, const bool *seen)
{
    bool has_own_nlri = at->message.announced.own.rest.size > 0;
    bool announces_any = has_own_nlri || at->message.announced.multiprotocol.rest.size > 0;
    for (unsigned type = ORIGIN; announces_any && type <= NEXT_HOP; type++) {
        at->name = known[type].name;
        if (!seen[type] && (type != NEXT_HOP || has_own_nlri))
            add(at, WITHDRAW_ROUTE, "no ", revised_handling, (citation){4271, "5"});
    }
    at->name = known[LOCAL_PREF].name;
    if (announces_any && !seen[LOCAL_PREF] && at->agreed.link != EXTERNAL_LINK)
        add(at, KEEP_SESSION, "no ", revised_handling,
            at->agreed.link == INTERNAL_LINK ? (citation){4271, "5.1.5"} : none);
    /* With no route to withdraw, RFC 7606 5.2 lets most errors end the session. */
    bool is_partial = (seen[ORIGIN] || seen[AS_PATH] || seen[NEXT_HOP]) &&
                      !(seen[ORIGIN] && seen[AS_PATH] && seen[NEXT_HOP]);
    if (!announces_any && (is_partial || at->list->strongest.remedy > DISCARD_ATTRIBUTE))
        add_unknown(at);
}

static void check_attributes(review *at)
{
    bool seen[UINT8_MAX + 1] = {0};
    reader in = read_from(at->message.attributes);
    for (attribute item; in.rest.size > 0; seen[item.type] = true) {
        bool has_header = in.rest.size >= (in.rest.data[0] & EXTENDED_LENGTH ? 4U : 3U);
        if (!take_attribute(&in, &item)) {
            at->name = "";
            bool hides_prefixes = item.type == MP_REACH_NLRI || item.type == MP_UNREACH_NLRI ||
                                  at->message.announced.own.rest.size == 0;
            add(at, hides_prefixes ? UNKNOWN_REMEDY : WITHDRAW_ROUTE,
                has_header ? "a last attribute that overruns the others' total length"
                           : "stray octets after the last attribute",
                (citation){7606, "4"}, update_format);
            return;
        }
        check_attribute(at, item, seen[item.type]);
    }
    check_presence(at, seen);
}

flaws find_flaws(cc_bytes body, terms agreed)
{
    flaws list = {0};
    review at = {.list = &list, .agreed = agreed, .message = read_update(body), .name = ""};
    reader withdrawn = at.message.withdrawn.own, announced = at.message.announced.own;
    if (HEADER_SIZE + body.size > agreed.largest_message)
        add(&at, UNKNOWN_REMEDY, "more than 4096 octets", none, (citation){4271, "4.1"});
    if (announced.failed) {
        add(&at, RESET_SESSION, "lengths that overrun the message", revised_handling,
            update_format);
        return list;
    }
    if (!has_whole_prefixes(withdrawn, IPV4) || !has_whole_prefixes(announced, IPV4))
        add(&at, RESET_SESSION, "a malformed prefix", (citation){7606, "5.3"}, update_format);
    else if (announced.rest.size > 0 && !(agreed.families & FAMILY_BIT(IPV4)))
        add(&at, UNKNOWN_REMEDY, "IPv4 routes, though that family was not agreed", none,
            (citation){4760, "8"});
    check_attributes(&at);
    return list;
}
