#include "mutate.h"

#include "kit/json_text.h"
#include "zone.h"

#define LABEL_63 "abcdefghijklmnopqrstuvwabcdefghijklmnopqrstuvwabcdefghijklmnopq"

static const char *const LABELS[] = {"a", "b", "*", "www", "sub", "ns1", "A", LABEL_63};
static const char *const ODD_LABELS[] = {"\\000", "a\\.b", "\\255", "a\\032b", "\\\\",      "**",
                                         "_a",    "0",     "@",     "a-",      "\\192\\012"};
static const char *const QUERY_TYPES[] = {"A",   "AAAA",  "CNAME", "DNAME", "NS",   "SOA",   "MX",
                                          "TXT", "SRV",   "PTR",   "ANY",   "DS",   "RRSIG", "NSEC",
                                          "OPT", "MAILB", "AXFR",  "IXFR",  "TKEY", "TYPE0"};
/* An @ stands for a name. */
static const char *const RECORDS[] = {"A 192.0.2.7",
                                      "A 192.0.2.8",
                                      "AAAA 2001:db8::7",
                                      "CNAME @",
                                      "CNAME @",
                                      "NS @",
                                      "NS @",
                                      "MX 10 @",
                                      "SRV 0 0 53 @",
                                      "PTR @",
                                      ("TXT " LABEL_63 LABEL_63 LABEL_63),
                                      ("TXT b" LABEL_63 LABEL_63 LABEL_63 " " LABEL_63)};
static const char *const RARE_RECORDS[] = {"DNAME @",
                                           "DNAME @",
                                           "TYPE65280 \\# 2 c00c",
                                           "HINFO a b",
                                           "CAA 0 issue \"a\"",
                                           "NAPTR 1 1 \"\" \"\" \"\" a.",
                                           "SVCB 1 . port=53",
                                           "HTTPS 0 a.",
                                           "DS 1 13 1 0123456789abcdef0123456789abcdef01234567",
                                           "MB a.",
                                           "LOC 1 2 3 N 4 5 6 E 7m"};
static const char *const ZONE_WORDS[] = {"0",  "65536", "2147483648", "4294967296", "-1",   "1w",
                                         "@",  ".",     "\"\"",       "( )",        "\\",   ";",
                                         "CH", "ANY",   "\\256",      "TYPE0",      "$TTL", ""};

static cc_bytes bytes_at(cc_plan *plan, const cc_value *holder, const char *key)
{
    return host->bytes(plan, host->member(holder, key));
}

static cc_bytes joined(cc_plan *plan, cc_bytes a, const char *between, cc_bytes b)
{
    return host->join(plan, (cc_bytes[]){a, text_bytes(between), b}, 3);
}

/* An absolute name of the zone or of a query. */
static cc_bytes known_name(cc_plan *plan, const cc_value *mutant)
{
    cc_bytes chosen = bytes_at(plan, any_element(plan, host->member(mutant, "queries")), "name");
    if (chosen.size > 0 && one_in(plan, 3))
        return chosen;
    chosen = bytes_at(plan, mutant, "origin");
    zone_reader scan = {.zone = bytes_at(plan, mutant, "zone")};
    size_t seen = 0;
    for (zone_item item; zone_next(&scan, &item);)
        if (item.text.data[item.text.size - 1] == '.' && !word_is(item.type, "SOA") &&
            one_in(plan, ++seen))
            chosen = item.text;
    return chosen;
}

/* A known name, or a child or a sibling of one. */
static cc_bytes nearby_name(cc_plan *plan, const cc_value *mutant, bool may_be_odd)
{
    cc_bytes name = known_name(plan, mutant);
    if (name.size > bytes_at(plan, mutant, "origin").size && one_in(plan, 3))
        name = rest_from(name, span_until(name, ".") + 1);
    while (one_in(plan, 2)) {
        const char *label =
            may_be_odd && one_in(plan, 6) ? PICK(plan, ODD_LABELS) : PICK(plan, LABELS);
        name = joined(plan, text_bytes(label), ".", name);
    }
    return name;
}

static cc_bytes new_record(cc_plan *plan, const cc_value *mutant, cc_bytes owner)
{
    cc_bytes rest = text_bytes(one_in(plan, 24) ? PICK(plan, RARE_RECORDS) : PICK(plan, RECORDS));
    if (rest.data[rest.size - 1] == '@')
        rest = joined(plan, first_bytes(rest, rest.size - 1), "", nearby_name(plan, mutant, false));
    return joined(plan, owner, one_in(plan, 12) ? " 0 IN " : " 300 IN ", rest);
}

static bool append_to_zone(cc_plan *plan, cc_value *mutant, cc_bytes lines)
{
    cc_bytes zone = joined(plan, bytes_at(plan, mutant, "zone"), "", lines);
    host->set(mutant, "zone", host->new_bytes(joined(plan, zone, "\n", LITERAL(""))));
    return true;
}

/* Any but a raw one; or NULL. */
static cc_value *any_query(cc_plan *plan, cc_value *mutant)
{
    const cc_value *chosen = any_element(plan, host->member(mutant, "queries"));
    return host->member(chosen, "name") ? editable(chosen) : NULL;
}

static bool add_record(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes owner = nearby_name(plan, mutant, one_in(plan, 8));
    cc_value *asked = one_in(plan, 2) ? any_query(plan, mutant) : NULL;
    if (asked)
        host->set(asked, "name", host->new_bytes(owner));
    return append_to_zone(plan, mutant, new_record(plan, mutant, owner));
}

/* So many that a reply with them comes near the size of a datagram. */
static bool add_large_set(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const forms[][2] = {{"A 198.51.100.", ""},
                                           {"AAAA 2001:db8::", ""},
                                           {"MX ", " mail.other.org."},
                                           {"NS ns", ".other.org."}};
    const char *const *form = PICK(plan, forms);
    cc_bytes owner = known_name(plan, mutant);
    writer lines = {0};
    for (size_t i = 8 + host->random(plan, 32); i > 0; i--) {
        put_bytes(&lines, owner);
        put_bytes(&lines, LITERAL(" 300 IN "));
        put_bytes(&lines, text_bytes(form[0]));
        put_decimal(&lines, i);
        put_bytes(&lines, text_bytes(form[1]));
        put_bytes(&lines, first_bytes(LITERAL("\n"), i > 1));
    }
    append_to_zone(plan, mutant, written(&lines));
    writer_free(&lines);
    return true;
}

/* A line other than those of the SOA record and the name server; or no bytes. */
static cc_bytes any_line(cc_plan *plan, cc_bytes zone)
{
    enum { FIRST_LINES = 3 };
    for (size_t i = 0; i < FIRST_LINES; i++)
        zone = rest_from(zone, span_until(zone, "\n") + 1);
    return any_piece(plan, zone, "\n");
}

static bool take_record(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    cc_bytes line = any_line(plan, bytes_at(plan, other, "zone"));
    return line.size > 0 && append_to_zone(plan, mutant, line);
}

static bool replace_record(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes zone = bytes_at(plan, mutant, "zone"), line = any_line(plan, zone);
    if (line.size == 0)
        return false;
    cc_bytes owner = first_bytes(line, span_until(line, " \t"));
    cc_bytes replacement = one_in(plan, 3) ? LITERAL("") : new_record(plan, mutant, owner);
    host->set(mutant, "zone", with_part_replaced(plan, zone, line, replacement));
    return true;
}

static bool spoil_word(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_bytes zone = bytes_at(plan, mutant, "zone");
    cc_bytes word = any_piece(plan, any_line(plan, zone), " \t");
    if (word.size == 0 || !one_in(plan, 4))
        return false;
    host->set(mutant, "zone",
              with_part_replaced(plan, zone, word, text_bytes(PICK(plan, ZONE_WORDS))));
    return true;
}

static bool ask_otherwise(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_value *asked = any_query(plan, mutant);
    if (asked && one_in(plan, 2))
        host->set(asked, "name", host->new_bytes(nearby_name(plan, mutant, true)));
    else if (asked)
        host->set(asked, "type", host->new_text(PICK(plan, QUERY_TYPES)));
    return asked;
}

/* Options that servers know, with data of the right length or near it. */
static bool add_option(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const struct {
        int code;
        const char *data;
    } options[] = {{3, ""},
                   {5, "0d"},
                   {8, "00011800c00002"},
                   {8, "0002200020010db8"},
                   {9, ""},
                   {10, "0123456789abcdef"},
                   {10, "0123456789abcdef01000000000000010123456789abcdef"},
                   {11, ""},
                   {12, "00000000"},
                   {14, "0001"},
                   {15, "0000"},
                   {19, ""}};
    cc_value *asked = any_query(plan, mutant);
    if (!asked)
        return false;
    size_t chosen = host->random(plan, COUNT(options));
    cc_bytes digits = text_bytes(options[chosen].data);
    if (one_in(plan, 4))
        digits = one_in(plan, 2) ? joined(plan, digits, "ff", LITERAL("")) : rest_from(digits, 2);
    cc_value *option = host->new_object(), *data = host->new_object();
    host->set(data, "hex", host->new_bytes(digits));
    host->set(option, "code", host->new_integer(options[chosen].code));
    host->set(option, "data", data);
    insert_anywhere(plan, array_at(asked, "edns_options"), option);
    if (!host->member(asked, "edns") || one_in(plan, 4))
        host->set(asked, "edns", host->new_integer(512 + (int64_t)host->random(plan, 200)));
    return true;
}

static bool add_to_query(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const sections[] = {"answer", "authority", "additional"};
    static const char *const records[] = {"a. 0 IN A 192.0.2.9", "a. 0 ANY ANY", "a. 0 NONE A",
                                          ". 0 IN SOA . . 1 1 1 1 1", ". 0 CLASS1232 OPT"};
    cc_value *asked = any_query(plan, mutant);
    if (asked)
        insert_anywhere(plan, array_at(asked, PICK(plan, sections)),
                        host->new_text(PICK(plan, records)));
    return asked;
}

bool mutate_case(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {add_record,    add_record,     add_record,    add_large_set,
                                    take_record,   replace_record, spoil_word,    ask_otherwise,
                                    ask_otherwise, ask_otherwise,  ask_otherwise, add_option,
                                    add_option,    add_to_query};
    return PICK(plan, all)(plan, mutant, other);
}
