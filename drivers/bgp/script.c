#include "script.h"

#include "announcement.h"

#include <string.h>

enum { EXTERNAL_MARKER_AS = 1987654321 };

static prefix observed_prefix(source in)
{
    prefix route;
    if (at(in, "observed")) {
        if (parse_prefix(host->text(at(in, "observed"), ""), &route) && !is_probe_route(route))
            return without_trailing_bits(route);
        refuse(in, "observed",
               "must be a prefix such as 2001:db8:1::/48, and none of the driver's own");
    }
    for (size_t i = 0; i < host->length(at(in, "nlri")); i++)
        if (parse_prefix(host->text(host->element(at(in, "nlri"), i), ""), &route))
            return without_trailing_bits(route);
    return DEFAULT_PREFIX;
}

static family_set families_used(source in, prefix observed)
{
    bool ipv6 =
        host->boolean(at(in, "ipv6"), false) || observed.start.family == IPV6 || names_ipv6(in);
    for (size_t i = 0; i < host->length(at(in, "later")); i++)
        ipv6 |= names_ipv6(element_at(in, "later", i));
    return FAMILY_BIT(IPV4) | (ipv6 ? FAMILY_BIT(IPV6) : 0);
}

static usual_update usual_for(const script *lines, session_id session)
{
    node self = session == R1_TO_R2 ? R1 : RIVAL;
    offer offered = lines->speakers[session].offered;
    return (usual_update){self, agree(link_between(&lines->nodes, R2, self), offered, offered),
                          lines->nodes.of[self].as_number, lines->observed};
}

/* A router needs to know the peer's interface for one. */
static bool has_link_local_next_hop(cc_bytes message)
{
    return read_update(rest_from(message, HEADER_SIZE)).multiprotocol_next_hop.size == 32;
}

static void add_turn(script *lines, session_id session, source in, writer *out)
{
    if (has_link_local_next_hop(written(out)))
        host->need(in.plan, "link-local-next-hop");
    lines->turns[lines->turn_count++] = (turn){session, keep_written(in.plan, out)};
    out->size = 0;
}

static void write_turns(script *lines, source in)
{
    writer out = WRITER(MAX_MESSAGE_SIZE);
    usual_update r1 = usual_for(lines, R1_TO_R2);
    if (host->boolean(at(in, "announceFirst"), false)) {
        put_own_route(&out, r1.agreed, r1.route, node_address(R1, r1.route.start.family), 0);
        add_turn(lines, R1_TO_R2, in, &out);
    }
    if (!lines->r2_originates)
        put_update(&out, in, r1);
    put_extra_messages(&out, in, "Established");
    if (out.size > 0)
        add_turn(lines, R1_TO_R2, in, &out);
    if (lines->nodes.has[RIVAL]) {
        put_update(&out, part_at(in, "rival"), usual_for(lines, RIVAL_TO_R2));
        add_turn(lines, RIVAL_TO_R2, in, &out);
    }
    for (size_t i = 0; i < host->length(at(in, "later")); i++) {
        source next = element_at(in, "later", i);
        bool from_rival = strcmp(host->text(at(next, "from"), "r1"), "rival") == 0;
        session_id session = from_rival ? RIVAL_TO_R2 : R1_TO_R2;
        if (from_rival && !lines->nodes.has[RIVAL])
            refuse(next, "from", "names a rival, but the case has none");
        put_update(&out, next, usual_for(lines, session));
        add_turn(lines, session, in, &out);
    }
}

static void refuse_unused_update(source in)
{
    static const char *const keys[] = {"asPath",     "as4Path",        "nextHop",
                                       "attributes", "moreAttributes", "nlri",
                                       "withdrawn",  "update",         "announceFirst"};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (at(in, keys[i]))
            refuse(in, keys[i], "R1 sends no UPDATE in a case with originatedByR2");
}

static cc_bytes update_to_judge(const script *lines, source in)
{
    source frame = part_at(in, "update");
    if (at(in, "expect") || lines->r2_originates || lines->nodes.has[RIVAL] ||
        host->length(at(in, "later")) + host->length(at(in, "messages")) > 0 ||
        at(frame, "marker") || at(frame, "length") || !lines->speakers[R1_TO_R2].offered.is_plain)
        return (cc_bytes){0};
    return rest_from(lines->turns[lines->turn_count - 1].messages, HEADER_SIZE);
}

static void write_speakers(script *lines, source in)
{
    const topology *nodes = &lines->nodes;
    const source defaults = {in.plan, NULL, ""};
    const struct {
        speaker *written;
        source given;
        node self;
        uint32_t as;
    } all[] = {
        {&lines->speakers[R1_TO_R2], in, R1, named_as(nodes, R2, R1)},
        {&lines->speakers[RIVAL_TO_R2], defaults, RIVAL, named_as(nodes, R2, RIVAL)},
        {&lines->speakers[LISTENER_TO_R2], part_at(in, "listener"), LISTENER,
         named_as(nodes, R2, LISTENER)},
        {&lines->speakers[MARKER_TO_R2], defaults, MARKER_PEER, local_as(nodes, R2)},
        {&lines->speakers[MARKER_TO_R3], defaults, MARKER_PEER, local_as(nodes, R3)},
        {&lines->external_marker, defaults, MARKER_PEER, EXTERNAL_MARKER_AS},
    };
    for (size_t i = 0; i < COUNT(all); i++)
        *all[i].written = write_speaker(all[i].given, all[i].self, all[i].as, lines->families);
}

const script *write_script(cc_plan *plan, const cc_value *test_case)
{
    source in = {plan, test_case, ""};
    script *lines = host->allocate(plan, sizeof *lines);
    lines->nodes = read_topology(test_case);
    lines->observed = observed_prefix(in);
    lines->families = families_used(in, lines->observed);
    lines->r2_originates = host->boolean(at(in, "originatedByR2"), false);
    lines->asks_for_offer = at(in, "if_offered") != NULL;
    lines->wait_ms = number_at(in, "waitMs", 0);
    if (lines->r2_originates)
        refuse_unused_update(in);
    write_speakers(lines, in);
    write_turns(lines, in);
    lines->update_to_judge = update_to_judge(lines, in);
    return lines;
}
