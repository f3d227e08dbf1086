/* Judges what R2 made of R1's UPDATE, in a case that has no `expect` to do so. It says nothing
 * where the RFCs leave a choice, or where several flaws could each be the cause. */
#include "as_path.h"
#include "exchange.h"

#include <stdio.h>

static void accuse(state *run, const flaw *cause, const char *harm, const char *deed)
{
    char does[sizeof cause->what + 64];
    (void)snprintf(does, sizeof does, "%s an UPDATE with %s", deed, cause->what);
    host->fault(run->exchange, &(cc_rule){.rfc = cause->on_receipt.rfc,
                                          .section = cause->on_receipt.section,
                                          .level = "MUST",
                                          .harm = harm,
                                          .does = does,
                                          .restates = true});
}

static bool may_loop(const state *run, cc_bytes attributes, uint8_t type, size_t as_width)
{
    membership own = run->lines->nodes.of[R2];
    attribute item;
    as_path path;
    return find_attribute(attributes, type, &item) && read_as_path(item.value, as_width, &path) &&
           (path_has_number(&path, own.as_number) ||
            (own.sub_as && path_has_number(&path, own.sub_as)));
}

/* Whether R2 has no reason to turn the route down but the UPDATE's flaw. */
static bool is_welcome(const state *run, update message, terms agreed)
{
    static const prefix documentation = {{IPV6, {0x20, 0x01, 0x0d, 0xb8}}, 32};
    prefix route = run->lines->observed;
    bool is_ordinary =
        same_prefix(route, DEFAULT_PREFIX) ||
        (route.length >= 32 &&
         same_prefix(without_trailing_bits((prefix){route.start, 32}), documentation));
    for (prefix withdrawn; next_prefix(&message.withdrawn, &withdrawn);)
        is_ordinary &= !same_prefix(withdrawn, route);
    attribute item;
    bool is_reflected =
        agreed.link != EXTERNAL_LINK && (find_attribute(message.attributes, ORIGINATOR_ID, &item) ||
                                         find_attribute(message.attributes, CLUSTER_LIST, &item));
    return is_ordinary && !is_reflected &&
           !may_loop(run, message.attributes, AS_PATH, agreed.as_width) &&
           !may_loop(run, message.attributes, AS4_PATH, 4);
}

/* Routers differ on what kind of link that is. */
static bool shares_a_number(const topology *nodes, terms agreed)
{
    return agreed.link == EXTERNAL_LINK && (agreed.sender_as == nodes->of[R2].as_number ||
                                            agreed.sender_as == nodes->of[R2].sub_as);
}

void judge_what_r2_took(state *run)
{
    const script *lines = run->lines;
    terms agreed = terms_to_router(run, R1_TO_R2);
    if (lines->update_to_judge.size == 0 ||
        run->last_sent != &lines->turns[lines->turn_count - 1] ||
        shares_a_number(&lines->nodes, agreed))
        return;
    agreed.largest_message = USUAL_MESSAGE_LIMIT;
    flaws list = find_flaws(lines->update_to_judge, agreed);
    if (list.count == 0)
        list.strongest = (flaw){.remedy = ACCEPT, .what = "no error", .on_receipt = {4271, "9"}};
    const flaw *cause = &list.strongest;
    update message = read_update(lines->update_to_judge);
    bool is_up = run->sessions[R1_TO_R2].stage == UP, has_route = run->tables[R2].best_path;
    bool announced = announces(message, lines->observed);
    bool spares_route =
        cause->confined_to && !(cause->confined_to & FAMILY_BIT(lines->observed.start.family));

    if (cause->remedy == RESET_SESSION && has_route && !spares_route)
        accuse(run, cause, "takes invalid", "keep the route and the session after");
    else if (cause->remedy == WITHDRAW_ROUTE && has_route && announced && list.count <= 1)
        accuse(run, cause, "takes invalid", "keep the route after");
    else if (cause->remedy <= WITHDRAW_ROUTE && !is_up && list.count <= 1)
        accuse(run, cause, "refuses valid", "reset the session over");
    else if (cause->remedy <= DISCARD_ATTRIBUTE && is_up && !has_route && list.count <= 1 &&
             announced && is_welcome(run, message, agreed))
        accuse(run, cause, "refuses valid", "drop the route of");
}
