/* The rules that bind whatever R2 sends, in any case. They are held against the last state of each
 * session, which does not depend on how R2 packed or timed its messages. */
#include "as_path.h"
#include "exchange.h"

#include <stdio.h>

enum { MAX_FAULTS = 16 };
#define NO_EXPORT 0xffffff01U
#define NO_ADVERTISE 0xffffff02U
#define NO_EXPORT_SUBCONFED 0xffffff03U

typedef struct {
    state *run;
    uint64_t reported[MAX_FAULTS]; /* digests of their words: R2 may send the same to each peer */
    size_t count;
} hearing;

static void accuse(hearing *at, citation rule, const char *harm, const char *does)
{
    uint64_t digest = digest_with(EMPTY_DIGEST, text_bytes(does));
    for (size_t i = 0; i < at->count; i++)
        if (at->reported[i] == digest)
            return;
    if (at->count == MAX_FAULTS)
        return;
    at->reported[at->count++] = digest;
    host->fault(at->run->exchange, &(cc_rule){.rfc = rule.rfc,
                                              .section = rule.section,
                                              .level = "MUST",
                                              .harm = harm,
                                              .does = does,
                                              .restates = true});
}

/* Only the first counts, since one wrong length makes nonsense of all that follows. */
static bool judge_format(hearing *at, const flaws *list)
{
    for (const flaw *each = list->found; each < list->found + list->count; each++)
        if (each->on_sending.rfc) {
            char does[sizeof each->what + sizeof "send an UPDATE with "];
            (void)snprintf(does, sizeof does, "send an UPDATE with %s", each->what);
            accuse(at, each->on_sending, "bad reply", does);
            return false;
        }
    return true;
}

static void judge_scope(hearing *at, cc_bytes attributes, link_kind link)
{
    static const citation well_known_communities = {1997, "Well-known Communities"};
    attribute item;
    find_attribute(attributes, COMMUNITIES, &item);
    for (reader in = read_from(item.value); in.rest.size > 0;) {
        uint32_t community = take_number(&in, 4);
        if (community == NO_ADVERTISE)
            accuse(at, well_known_communities, "misread", "pass on a route marked NO_ADVERTISE");
        else if (community == NO_EXPORT && link == EXTERNAL_LINK)
            accuse(at, well_known_communities, "misread",
                   "pass a route marked NO_EXPORT to an external peer");
        else if (community == NO_EXPORT_SUBCONFED && link != INTERNAL_LINK)
            accuse(at, well_known_communities, "misread",
                   "pass a route marked NO_EXPORT_SUBCONFED out of its own AS");
    }
    if (link == EXTERNAL_LINK && find_attribute(attributes, LOCAL_PREF, &item))
        accuse(at, (citation){4271, "5.1.5"}, "bad reply", "send LOCAL_PREF to an external peer");
}

static bool has_large_number(const as_path *path)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->hops[i].as > UINT16_MAX)
            return true;
    return false;
}

static void judge_numbers_for_old_speaker(hearing *at, cc_bytes attributes)
{
    static const citation generating_updates = {6793, "4.2.2"};
    attribute item, narrow;
    as_path path;
    if (find_attribute(attributes, AS4_PATH, &item) && read_as_path(item.value, 4, &path) &&
        !has_large_number(&path))
        accuse(at, generating_updates, "bad reply",
               "send an AS4_PATH whose numbers all fit two octets");
    if (!find_attribute(attributes, AS4_AGGREGATOR, &item))
        return;
    find_attribute(attributes, AGGREGATOR, &narrow);
    if (number_in(item.value, 0, 4) <= UINT16_MAX)
        accuse(at, generating_updates, "bad reply",
               "send an AS4_AGGREGATOR whose number fits two octets");
    else if (number_in(narrow.value, 0, 2) != AS_TRANS)
        accuse(at, generating_updates, "bad reply",
               "send AS4_AGGREGATOR without AS_TRANS in AGGREGATOR");
}

static void judge_next_hop(hearing *at, session_id id, update message)
{
    const script *lines = at->run->lines;
    address next_hop;
    if (lines->r2_originates && lines->turn_count == 0 &&
        address_from(next_hop_of(message, lines->observed), &next_hop) &&
        same_address(next_hop, node_address(peer_of(id), next_hop.family)))
        accuse(at, (citation){4271, "5.1.3"}, "bad reply",
               "send a route of its own to a peer with that peer's address as NEXT_HOP");
}

static void judge_route(hearing *at, session_id id)
{
    cc_bytes body = written(&at->run->sessions[id].told.observed);
    terms agreed = terms_from_router(at->run, id);
    flaws list = find_flaws(body, agreed);
    if (!judge_format(at, &list))
        return;
    update message = read_update(body);
    judge_scope(at, message.attributes, agreed.link);
    judge_next_hop(at, id, message);
    if (agreed.as_width == 2)
        judge_numbers_for_old_speaker(at, message.attributes);
}

static void judge_open(hearing *at, const session *own)
{
    uint32_t as = own->router_offer.as;
    if (read_open(rest_from(written(&own->open), HEADER_SIZE)).my_as !=
        (as > UINT16_MAX ? AS_TRANS : as))
        accuse(at, (citation){6793, "3"}, "bad reply",
               "open with a two-octet AS number that does not go with its four-octet one");
}

bool judge_what_r2_sent(state *run)
{
    hearing at = {.run = run};
    judge_open(&at, &run->sessions[R1_TO_R2]);
    for (session_id id = 0; id < SESSION_COUNT; id++) {
        const session *own = &run->sessions[id];
        if (own->garbled)
            accuse(&at, (citation){4271, "4.1"}, "bad reply",
                   "send a message with a wrong marker or length");
        if (!has_heard_all(run, id) || !is_reachable(run, R2))
            continue;
        if (judge_format(&at, &own->unreadable) && holds(&own->told, run->lines->observed))
            judge_route(&at, id);
    }
    return at.count > 0;
}
