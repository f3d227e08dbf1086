#include "topology.h"

#include <string.h>

const char *node_name(node named)
{
    static const char *const names[] = {
        [R1] = "r1", [R2] = "r2", [R3] = "r3", [RIVAL] = "rival", [LISTENER] = "listener"};
    return names[named];
}

static membership read_membership(const cc_value *object, const char *as_key, const char *sub_key)
{
    return (membership){(uint32_t)host->integer(host->member(object, as_key), 0),
                        (uint32_t)host->integer(host->member(object, sub_key), 0)};
}

static void read_speaker(topology *nodes, node self, const cc_value *object)
{
    nodes->has[self] = object != NULL;
    nodes->of[self] = read_membership(object, "originAS", "originSubAS");
    nodes->two_octet_as[self] =
        !host->boolean(host->member(host->member(object, "open"), "fourOctetAS"), true);
}

topology read_topology(const cc_value *test_case)
{
    topology nodes = {
        .of[R2] = read_membership(host->member(test_case, "router2"), "asNumber", "subAS"),
        .of[R3] = read_membership(host->member(test_case, "router3"), "asNumber", "subAS"),
        .has = {[R2] = true, [R3] = true},
    };
    read_speaker(&nodes, R1, test_case);
    for (node self = RIVAL; self <= LISTENER; self++)
        read_speaker(&nodes, self, host->member(test_case, node_name(self)));
    return nodes;
}

uint32_t local_as(const topology *nodes, node self)
{
    return nodes->of[self].sub_as ? nodes->of[self].sub_as : nodes->of[self].as_number;
}

static bool in_one_confederation(membership one, membership other)
{
    return one.sub_as && other.sub_as && one.as_number == other.as_number;
}

uint32_t named_as(const topology *nodes, node viewer, node peer)
{
    membership named = nodes->of[peer];
    return in_one_confederation(nodes->of[viewer], named) ? named.sub_as : named.as_number;
}

link_kind link_between(const topology *nodes, node router, node peer)
{
    if (in_one_confederation(nodes->of[router], nodes->of[peer]))
        return nodes->of[router].sub_as == nodes->of[peer].sub_as ? INTERNAL_LINK : MEMBER_LINK;
    bool in_own_plain_as =
        !nodes->of[router].sub_as && nodes->of[router].as_number == nodes->of[peer].as_number;
    return in_own_plain_as ? INTERNAL_LINK : EXTERNAL_LINK;
}

typedef struct {
    cc_plan *plan;
    const cc_value *test_case;
    const topology *nodes;
    family_set families;
} setup;

/* A template value that is true only for a case that needs the feature. */
static cc_value *feature_flag(const setup *in, const char *feature, bool wanted)
{
    if (wanted)
        host->need(in->plan, feature);
    return host->new_boolean(wanted);
}

static bool is_set(const setup *in, const char *key)
{
    return host->boolean(host->member(in->test_case, key), false);
}

static bool is_client(const setup *in, node peer)
{
    const cc_value *clients = host->member(host->member(in->test_case, "reflection"), "clients");
    for (size_t i = 0; i < host->length(clients); i++)
        if (strcmp(host->text(host->element(clients, i), ""), node_name(peer)) == 0)
            return true;
    return false;
}

static cc_value *peer_values(const setup *in, node self, node peer)
{
    bool toward_r3 = peer == R3, removes = toward_r3 && is_set(in, "removePrivateAS");
    const cc_value *local_pref = toward_r3 ? host->member(in->test_case, "localPref") : NULL;
    if (host->integer(local_pref, 1) == 0 && link_between(in->nodes, self, peer) == INTERNAL_LINK)
        host->need(in->plan, "local-pref-zero");
    cc_value *values = host->new_object();
    host->set(values, "name", host->new_text(node_name(peer)));
    host->set(values, "peer_address", host->new_text(address_text(node_address(peer, IPV4)).text));
    host->set(values, "peer_as", host->new_integer(named_as(in->nodes, self, peer)));
    host->set(values, "other_member",
              host->new_boolean(link_between(in->nodes, self, peer) == MEMBER_LINK));
    host->set(values, "two_octet_as", host->new_boolean(in->nodes->two_octet_as[peer]));
    host->set(values, "any_external",
              feature_flag(in, "any-external", self == R3 && is_set(in, "isExternalPeer")));
    host->set(values, "client", feature_flag(in, "reflection", is_client(in, peer)));
    host->set(values, "remove_private", feature_flag(in, "remove-private", removes));
    host->set(values, "replace_private",
              feature_flag(in, "replace-private", removes && is_set(in, "replaceAS")));
    host->set(values, "local_pref",
              local_pref ? host->new_integer(host->integer(local_pref, 0)) : host->new_null());
    return values;
}

/* The other member ASes that a router peers with, each once. */
static cc_value *member_list(const topology *nodes, node self, const node *peers, size_t count)
{
    cc_value *members = host->new_array();
    for (size_t i = 0; i < count; i++) {
        bool wanted = link_between(nodes, self, peers[i]) == MEMBER_LINK;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (link_between(nodes, self, peers[earlier]) == MEMBER_LINK)
                wanted &= nodes->of[peers[earlier]].sub_as != nodes->of[peers[i]].sub_as;
        if (wanted)
            host->append(members, host->new_integer(nodes->of[peers[i]].sub_as));
    }
    return members;
}

/* Only what has been parsed reaches a configuration. Null if the key is absent. */
static cc_value *dotted_value(const setup *in, const cc_value *given, const char *key)
{
    address read;
    if (!given)
        return host->new_null();
    if (parse_address(host->text(given, ""), &read) && read.family == IPV4)
        return host->new_text(address_text(read).text);
    host->reject(in->plan, key, "must be dotted, such as 10.0.0.1");
    return host->new_null();
}

static cc_value *cluster_id(const setup *in, node self)
{
    const cc_value *given = host->member(host->member(in->test_case, "reflection"), "clusterId");
    bool is_default = strcmp(host->text(given, ""), address_text(node_address(R2, IPV4)).text) == 0;
    return dotted_value(in, self == R2 && !is_default ? given : NULL, "reflection.clusterId");
}

static cc_value *originated_next_hop(const setup *in, node self)
{
    const cc_value *given = self == R2 ? host->member(in->test_case, "originatedNextHop") : NULL;
    if (given && !is_set(in, "originatedByR2"))
        host->reject(in->plan, "originatedNextHop", "needs originatedByR2");
    if (given)
        host->need(in->plan, "originate-next-hop");
    return dotted_value(in, given, "originatedNextHop");
}

static void set_up_router(const setup *in, node self, const node *peers, size_t count)
{
    membership own = in->nodes->of[self];
    cc_value *values = host->new_object(), *peer_list = host->new_array();
    for (size_t i = 0; i < count; i++)
        host->append(peer_list, peer_values(in, self, peers[i]));
    if (own.sub_as)
        host->need(in->plan, "confederation");
    host->set(values, "local_as", host->new_integer(local_as(in->nodes, self)));
    host->set(values, "confederation",
              own.sub_as ? host->new_integer(own.as_number) : host->new_null());
    host->set(values, "members", member_list(in->nodes, self, peers, count));
    host->set(values, "cluster_id", cluster_id(in, self));
    host->set(values, "originates",
              feature_flag(in, "originate", self == R2 && is_set(in, "originatedByR2")));
    host->set(values, "originated_next_hop", originated_next_hop(in, self));
    host->set(values, "ipv6", feature_flag(in, "ipv6", in->families & FAMILY_BIT(IPV6)));
    host->set(values, "peers", peer_list);
    host->setup_value(in->plan, node_name(self), values);
}

void set_up_routers(cc_plan *plan, const cc_value *test_case, const topology *nodes,
                    family_set families)
{
    const setup in = {plan, test_case, nodes, families};
    node peers_of_r2[LISTENER];
    size_t count = 0;
    for (node peer = R1; peer <= LISTENER; peer++) {
        if (is_client(&in, peer) && !nodes->has[peer])
            host->reject(plan, "reflection.clients", "names a %s, but the case has none",
                         node_name(peer));
        if (is_client(&in, peer) && link_between(nodes, R2, peer) != INTERNAL_LINK)
            host->reject(plan, "reflection.clients", "%s is not in the AS or member AS of R2",
                         node_name(peer));
        if (peer != R2 && nodes->has[peer])
            peers_of_r2[count++] = peer;
    }
    set_up_router(&in, R2, peers_of_r2, count);
    set_up_router(&in, R3, (node[]){R2}, 1);
}
