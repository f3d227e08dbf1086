/* The DNS driver: a case is a zone, and queries for the server that loaded it. */
#include "dns.h"

#include "dig.h"
#include "embedded.h"
#include "exchange.h"
#include "mutate.h"
#include "study.h"

static void set_up(cc_plan *plan, const zone_setup *setup)
{
    cc_bytes without_dot = {setup->origin.data, setup->origin.size - 1};
    host->setup_file(plan, "zone", LITERAL("zone"), setup->zone);
    host->setup_value(plan, "origin", host->new_bytes(setup->origin));
    host->setup_value(plan, "zone_name", host->new_bytes(without_dot));
    host->setup_value(plan, "is_root", host->new_boolean(without_dot.size == 0));
}

/* Ids differ from case to case, so that a reply gone astray passes for no other's. */
static bool encode_queries(cc_plan *plan, const cc_value *queries, uint64_t hash, dns_case *test)
{
    uint64_t first_id =
        digest_with(hash, host->bytes(plan, host->member(host->element(queries, 0), "name")));
    test->query_count = host->length(queries);
    test->queries = host->allocate(plan, test->query_count * sizeof *test->queries);
    for (size_t i = 0; i < test->query_count; i++)
        if (!query_encode(plan, queries, i, (uint16_t)(first_id + i), test->queries))
            return false;
    return true;
}

/* A server that reads past the end of such a message finds there what earlier ones left. */
static bool has_undecodable_query(const dns_case *test)
{
    bool found = false;
    for (size_t i = 0; i < test->query_count; i++)
        found |= test->queries[i].says.is_malformed;
    return found;
}

/* To a server with no DNSSEC or TSIG, their records are data like any other. */
static void assume_features(cc_plan *plan, const dns_case *test)
{
    bool wants_proof = false, is_signed = false;
    for (const query *asked = test->queries; asked < test->queries + test->query_count; asked++) {
        wants_proof |= (asked->says.opt.flags & DNSSEC_OK) || asked->says.type == LDNS_RR_TYPE_DS;
        is_signed |= asked->says.has_tsig;
    }
    if (wants_proof && test->zone.has_signatures)
        host->assume(plan, "dnssec");
    if (test->zone.has_nsec3 && test->zone.has_signatures)
        host->assume(plan, "nsec3");
    if (is_signed)
        host->assume(plan, "tsig");
}

static cc_bytes kept_name(cc_plan *plan, const wire_name *name, name_escapes escapes)
{
    char text[MAX_NAME_TEXT];
    size_t size = name_format(name_bytes(name), escapes, text);
    return host->join(plan, &(cc_bytes){(const uint8_t *)text, size}, 1);
}

static const void *prepare(cc_plan *plan, const cc_value *given)
{
    dns_case *test = host->allocate(plan, sizeof *test);
    wire_name origin;
    const char *wrong = name_parse(host->bytes(plan, host->member(given, "origin")), &origin);
    if (wrong) {
        host->reject(plan, "origin", "%s", wrong);
        return NULL;
    }
    name_lower(origin.octets, origin.size);
    test->origin = kept_name(plan, &origin, ESCAPE_SPECIALS);
    zone_setup setup = {.origin = kept_name(plan, &origin, ESCAPE_ALL_PUNCTUATION),
                        .zone = host->bytes(plan, host->member(given, "zone"))};
    zone_study study = study_zone(plan, &setup);
    test->zone = study.traits;
    if (!encode_queries(plan, host->member(given, "queries"), study.hash, test))
        return NULL;

    host->rewrite_key(plan, study.fingerprint);
    test->renaming = rename_case(plan, &setup, study.names, test->queries, test->query_count);
    /* A zone under its own name shares a server only with cases that have the very same zone. */
    const char *group = test->renaming.size > 0 ? test->zone.family : study.fingerprint;
    host->share_with(plan, has_undecodable_query(test) ? NULL : group);
    /* The feature "reuse" says that a server cannot read past a message's end. */
    host->allow_reuse(plan);
    set_up(plan, &setup);
    assume_features(plan, test);
    return test;
}

/* No mutant may name a file. And a server owes a response no reply, and proving that takes half a
 * second. */
static bool worth_sending(const void *prepared)
{
    const dns_case *test = prepared;
    bool worth = !test->zone.reaches_out;
    for (size_t i = 0; i < test->query_count; i++)
        worth &= !(test->queries[i].flags & FLAG_QR);
    return worth;
}

const cc_driver cornercase_driver = {
    .size = sizeof(cc_driver),
    .interface_version = CC_INTERFACE_VERSION,
    .timeout_ms = 3000,
    .name = "dns",
    .summary = "Authoritative DNS servers: a zone, and queries over UDP or TCP",
    .case_schema = case_schema_json,
    .observation_schema = observation_schema_json,
    .controls = controls_json,
    .ping = ping_json,
    .state_size = sizeof(dialogue),
    .load = keep_host,
    .prepare = prepare,
    .start = dialogue_start,
    .on_data = dialogue_on_data,
    .on_timer = dialogue_on_timer,
    .on_end = dialogue_on_end,
    .reproduce = reproduce_with_dig,
    .usual_port = 53,
    .mutate = mutate_case,
    .worth_sending = worth_sending,
};
