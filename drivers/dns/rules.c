#include "rules.h"

/* Flags that RFC 9824 and a draft on delegations have since taken. */
enum {
    ASSIGNED_EDNS_FLAGS = DNSSEC_OK | 0x4000 | 0x2000,
    FIRST_META_TYPE = 128,
    LAST_META_TYPE = 255
};

static bool has_rcode(const judged *given, unsigned code)
{
    return message_rcode(given->reply) == code;
}

static bool is_truncated(const judged *given)
{
    return given->reply->flags & FLAG_TC;
}

/* The server looked the name up. An error may also be the query sent back, records and all. */
static bool is_served(const judged *given)
{
    return given->asked->says.is_plain &&
           (has_rcode(given, LDNS_RCODE_NOERROR) || has_rcode(given, LDNS_RCODE_NXDOMAIN));
}

/* RFC 6672 has a DNAME copied into the answer each time that it applies. */
static bool is_served_without_dname(const judged *given)
{
    return is_served(given) && count_of_type(given->reply, ANSWER, ANSWER, LDNS_RR_TYPE_DNAME) == 0;
}

static bool is_whole_answer(const judged *given)
{
    return is_served(given) && !is_truncated(given) && !given->reply->malformed;
}

static bool asks_for_data(const query_content *says)
{
    return says->class == LDNS_RR_CLASS_IN && says->type != 0 && says->type != LDNS_RR_TYPE_OPT &&
           (says->type < FIRST_META_TYPE || says->type > LAST_META_TYPE);
}

static bool always(UNUSED const judged *given)
{
    return true;
}

static bool has_opt(const judged *given)
{
    return given->asked->says.opt.present;
}

static bool lacks_opt(const judged *given)
{
    return !has_opt(given);
}

/* A server passes on the data of a type that it does not know, right or wrong. */
static bool is_own_mistake(const judged *given)
{
    return !given->reply->only_odd_data;
}

static bool is_plain(const judged *given)
{
    return given->asked->says.is_plain;
}

/* Not one set that stands in two sections, as an SOA record may. */
static bool has_uneven_set(const judged *given)
{
    const message *reply = given->reply;
    for (const record *a = first_of(reply, ANSWER); a < end_of(reply, ADDITIONAL); a++)
        for (const record *b = a + 1; b < end_of(reply, a->section); b++)
            if (a->ttl != b->ttl && a->type == b->type && a->class == b->class &&
                a->type != LDNS_RR_TYPE_RRSIG && a->type != LDNS_RR_TYPE_SIG &&
                same_bytes(a->owner, b->owner))
                return is_served(given);
    return false;
}

static bool drops_question(const judged *given)
{
    return is_plain(given) && !given->reply->malformed && count_in(given->reply, QUESTION) == 0;
}

static bool drops_question_with_edns(const judged *given)
{
    return drops_question(given) && given->reply->opt.present && given->asked->says.opt_count == 1;
}

static bool drops_question_when_served(const judged *given)
{
    return drops_question(given) && is_served(given) && !given->reply->opt.present &&
           !has_fault(given->faults, QUESTION_CHANGED);
}

static bool drops_opt(const judged *given)
{
    const query_content *says = &given->asked->says;
    return says->is_plain && says->opt.at_root && says->opt_count == 1 &&
           !given->reply->opt.present && !given->reply->malformed &&
           !has_rcode(given, LDNS_RCODE_FORMERR);
}

static bool drops_opt_when_whole(const judged *given)
{
    return drops_opt(given) && !is_truncated(given);
}

static bool drops_opt_when_truncated(const judged *given)
{
    return drops_opt(given) && is_truncated(given);
}

static bool has_bad_opt(const judged *given)
{
    const message *reply = given->reply;
    return is_served(given) && given->asked->says.opt_count <= 1 &&
           (count_of_type(reply, ANSWER, ADDITIONAL, LDNS_RR_TYPE_OPT) > 0 ||
            (reply->opt.present &&
             (!reply->opt.at_root || !options_are_whole(reply->opt.options))));
}

static bool serves_with_edns(const judged *given)
{
    return is_served(given) && has_opt(given) && given->reply->opt.present &&
           !given->reply->malformed;
}

static bool takes_unknown_version(const judged *given)
{
    return serves_with_edns(given) && given->asked->says.opt_count == 1 &&
           given->asked->says.opt.version > 0;
}

static bool takes_two_opts(const judged *given)
{
    return serves_with_edns(given) && given->asked->says.opt_count > 1;
}

static bool copies_unknown_edns_flag(const judged *given)
{
    return is_served(given) &&
           (given->reply->opt.flags & given->asked->says.opt.flags & ~ASSIGNED_EDNS_FLAGS) &&
           !given->reply->malformed;
}

/* Data in the \# form may hold what looks like a pointer. */
static bool compresses_later_type(const judged *given)
{
    const message *reply = given->reply;
    bool found = false;
    for (const record *each = first_of(reply, ANSWER); each < end_of(reply, ADDITIONAL); each++)
        found |= each->has_pointer && each->type > LDNS_RR_TYPE_TXT;
    return found && is_whole_answer(given) && !given->test->zone.has_generic_data;
}

static bool denies_without_soa(const judged *given)
{
    const message *reply = given->reply;
    return count_in(reply, ANSWER) == 0 && count_in(reply, AUTHORITY) == 0 &&
           (reply->flags & FLAG_AA) && is_whole_answer(given) && given->test->zone.has_soa &&
           asks_for_data(&given->asked->says) &&
           name_text_is_within(given->asked->says.name, given->test->origin);
}

static bool answers_another_question(const judged *given)
{
    const message *reply = given->reply;
    const query_content *says = &given->asked->says;
    for (const record *each = first_of(reply, ANSWER); each < end_of(reply, ANSWER); each++)
        if (same_but_for_case(each->owner, says->name)
                ? each->type == says->type || each->type == LDNS_RR_TYPE_CNAME
                : each->type == LDNS_RR_TYPE_DNAME && name_text_is_within(says->name, each->owner))
            return false;
    return count_in(reply, ANSWER) > 0 && is_whole_answer(given) && asks_for_data(says);
}

enum { NO_FAULT = FAULT_COUNT };

#define BAD_REPLY(rfc, section, level, does, sentence, restates)                                   \
    {                                                                                              \
        rfc, section, level, "bad reply", does, false, sentence, restates                          \
    }
#define TAKES_INVALID(section, does, sentence)                                                     \
    {                                                                                              \
        6891, section, "MUST", "takes invalid", does, false, sentence, true                        \
    }

/* A rule is broken by a reply that has its fault, if it names one, and meets its test. */
static const struct {
    size_t fault;
    bool (*test)(const judged *given);
    cc_rule rule;
} RULES[] = {
    {UNDECODABLE, is_own_mistake,
     BAD_REPLY(1035, "4.1", "MUST", "send a reply that cannot be decoded", NULL, true)},
    {OVERSIZE, lacks_opt,
     BAD_REPLY(1035, "4.2.1", "MUST", "send a UDP reply of over 512 octets to a query without EDNS",
               "2efff171-74", true)},
    {OVERSIZE, has_opt,
     BAD_REPLY(8906, "3.2.5", "MUST", "send a UDP reply that is larger than the query's EDNS size",
               "139896fe-70", true)},
    {QR_CLEAR, always,
     BAD_REPLY(1035, "4.1.1", "MUST", "send a reply with the QR bit clear", "7ed93f03-70", true)},
    {WRONG_ID, always,
     BAD_REPLY(1035, "4.1.1", "MUST", "reply with another id", "f286e895-170", true)},
    {OPCODE_CHANGED, always,
     BAD_REPLY(1035, "4.1.1", "MUST", "reply with another opcode", "805cc9ad-62", true)},
    {RD_CHANGED, is_plain,
     BAD_REPLY(1035, "4.1.1", "MUST", "fail to copy the RD bit into the reply", "0157029d-67",
               true)},
    {Z_SET, is_plain,
     BAD_REPLY(1035, "4.1.1", "MUST", "set the reserved Z bit in the reply", "840c7fb1-35", true)},
    {QUESTION_CHANGED, is_plain,
     BAD_REPLY(1035, "7.3", "SHOULD", "fail to repeat the question in the reply", "f7ade5fa-162",
               true)},
    {TRAILING_BYTES, is_served,
     BAD_REPLY(1035, "4.1", "SHOULD", "send bytes after the end of the reply", NULL, true)},
    {UNASKED_OPT, always,
     BAD_REPLY(6891, "7", "MUST", "add an OPT record that was not asked for", "a3330234-178",
               true)},
    {UNEQUAL_TTLS, has_uneven_set,
     BAD_REPLY(2181, "5.2", "MUST", "send a record set with unequal TTLs", "e41f9567-49", true)},
    {REPEATED_RECORD, is_served_without_dname,
     BAD_REPLY(2181, "5.5", "SHOULD", "send one record twice", "9af2b06b-56", true)},
    {NO_FAULT, drops_question_with_edns,
     BAD_REPLY(6891, "7", "MUST", "leave the question out of a reply that has an OPT record",
               "e721bcab-68", false)},
    {NO_FAULT, drops_question_when_served,
     BAD_REPLY(1035, "7.3", "SHOULD", "leave the question out of a reply that is no error",
               "f7ade5fa-162", false)},
    {NO_FAULT, drops_opt_when_whole,
     BAD_REPLY(6891, "6.1.1", "MUST", "answer an EDNS query with neither an OPT record nor FORMERR",
               "2903dff9-109", true)},
    {NO_FAULT, drops_opt_when_truncated,
     BAD_REPLY(6891, "7", "MUST", "leave the OPT record out of a truncated reply", "d1dcb8b2-76",
               true)},
    {NO_FAULT, has_bad_opt,
     BAD_REPLY(6891, "6.1.1", "MUST", "send an OPT record that is malformed, misplaced or repeated",
               "6cbcd5f0-75", false)},
    {NO_FAULT, copies_unknown_edns_flag,
     BAD_REPLY(8906, "3.2.4", "MUST", "copy an unknown EDNS flag into the reply", "c2e2c1e6-87",
               false)},
    {NO_FAULT, takes_unknown_version,
     TAKES_INVALID("6.1.3", "serve a query with an unknown EDNS version, where BADVERS is due",
                   "ded13361-91")},
    {NO_FAULT, takes_two_opts,
     TAKES_INVALID("6.1.1", "serve a query with two OPT records", "95e559b9-78")},
    {NO_FAULT, compresses_later_type,
     BAD_REPLY(3597, "4", "MUST",
               "compress a name in the data of a type that is newer than RFC 1035", "d6625148-117",
               false)},
    {NO_FAULT, denies_without_soa,
     BAD_REPLY(2308, "3", "MUST",
               "deny a name or a type with an authority section that counts no SOA record",
               "1b791393-168", false)},
    {NO_FAULT,
     answers_another_question,
     {1034, "4.3.2", "MUST", "misread",
      "answer with records that are not of the name and type asked for", .restates = true}},
};

_Static_assert(COUNT(RULES) <= 32, "each rule has a bit in `reported`");

static void report(cc_exchange *exchange, size_t index, uint32_t *reported)
{
    if (!(*reported >> index & 1))
        host->fault(exchange, &RULES[index].rule);
    *reported |= UINT32_C(1) << index;
}

void judge_reply(cc_exchange *exchange, const judged *given, uint32_t *reported)
{
    for (size_t i = 0; given->asked->says.is_sound && i < COUNT(RULES); i++)
        if ((RULES[i].fault == NO_FAULT || has_fault(given->faults, RULES[i].fault)) &&
            RULES[i].test(given))
            report(exchange, i, reported);
}

void judge_headless_reply(cc_exchange *exchange, const query *asked, uint32_t *reported)
{
    for (size_t i = 0; asked->says.is_sound && i < COUNT(RULES); i++)
        if (RULES[i].fault == UNDECODABLE)
            report(exchange, i, reported);
}
