/* A search's changes to a case that bytes and numbers alone would seldom make: whole attributes,
 * capabilities and path segments, single flags, and lengths that are just wrong. */
#include "mutate.h"

#include "kit/mutating.h"
#include "script.h"

#include <stdio.h>

enum { SHORTEST_SAFE_HOLD_TIME = 30 };

/* Well-formed ones, from which one more change leads to an edge. */
static const char *const attributes[] = {
#define ATTRIBUTE(flags, type, hex)                                                                \
    "{\"flags\":" #flags ",\"type\":" #type ",\"value\":{\"hex\":\"" hex "\"}}"
    ATTRIBUTE(64, 1, "02"),
    ATTRIBUTE(64, 3, "c0000209"),
    ATTRIBUTE(128, 4, "ffffffff"),
    ATTRIBUTE(64, 5, "000000c8"),
    ATTRIBUTE(64, 6, ""),
    ATTRIBUTE(192, 7, "000111700a000001"),
    ATTRIBUTE(192, 7, "5ba00a000001"),
    ATTRIBUTE(192, 8, "00640001"),
    ATTRIBUTE(192, 8, "ffff0000ffff029a"),
    ATTRIBUTE(128, 9, "0a000001"),
    ATTRIBUTE(128, 10, "0a0000010a000002"),
    ATTRIBUTE(128, 14, "00010104c00002010018c63364"),
    ATTRIBUTE(128, 14, "0002011020010db8000000000000000000000001003020010db80009"),
    ATTRIBUTE(128, 15, "00010118c63364"),
    ATTRIBUTE(128, 15, "0002013020010db80009"),
    ATTRIBUTE(192, 16, "0002006400000001"),
    ATTRIBUTE(192, 16, "400400644b189680"),
    ATTRIBUTE(192, 17, "020100011170"),
    ATTRIBUTE(192, 18, "000111700a000001"),
    ATTRIBUTE(192, 22, "00060000100a000001"),
    ATTRIBUTE(192, 23, "0008000c060a0000000000010a000001"),
    ATTRIBUTE(192, 25, "000220010db80000000000000000000000010001"),
    ATTRIBUTE(128, 26, "01000b0000000000000064"),
    ATTRIBUTE(128, 29, "040400040a000001"),
    ATTRIBUTE(192, 32, "000000640000000100000002"),
    ATTRIBUTE(192, 35, "00000064"),
    ATTRIBUTE(192, 40, "01000700000000000064"),
    ATTRIBUTE(192, 128, "0000006440010100"),
    ATTRIBUTE(192, 240, "0102"),
};

static const char *const capabilities[] = {
#define CAPABILITY(code, hex) "{\"code\":" #code ",\"value\":{\"hex\":\"" hex "\"}}"
    CAPABILITY(1, "00020001"),
    CAPABILITY(1, "00010080"),
    CAPABILITY(3, "00010001014001"),
    CAPABILITY(5, "000100010002"),
    CAPABILITY(6, ""),
    CAPABILITY(8, "00010402"),
    CAPABILITY(9, "03"),
    CAPABILITY(64, "0078"),
    CAPABILITY(65, "00000064"),
    CAPABILITY(67, ""),
    CAPABILITY(69, "00010101"),
    CAPABILITY(70, ""),
    CAPABILITY(71, "00010100000001"),
    CAPABILITY(73, "02723100"),
    CAPABILITY(75, "0131"),
    CAPABILITY(76, "0001010002"),
    CAPABILITY(128, ""),
};

static cc_value *sample(const char *json)
{
    return host->parse(text_bytes(json));
}

static cc_value *object_at(cc_value *object, const char *key)
{
    if (!host->member(object, key))
        host->set(object, key, host->new_object());
    return editable(host->member(object, key));
}

/* From either of an object's two lists; NULL if both are empty. */
static const cc_value *any_of_two(cc_plan *plan, const cc_value *object, const char *key,
                                  const char *more_key)
{
    const cc_value *first = host->member(object, key), *second = host->member(object, more_key);
    size_t index = host->random(plan, host->length(first) + host->length(second));
    return index < host->length(first) ? host->element(first, index)
                                       : host->element(second, index - host->length(first));
}

static const cc_value *any_attribute(cc_plan *plan, const cc_value *test_case)
{
    return any_of_two(plan, test_case, "attributes", "moreAttributes");
}

/* An attribute, or now and then a capability. */
static cc_value *any_with_value(cc_plan *plan, cc_value *mutant)
{
    const cc_value *item = any_attribute(plan, mutant);
    return editable(item && !one_in(plan, 5) ? item
                                             : any_of_two(plan, host->member(mutant, "open"),
                                                          "capabilities", "moreCapabilities"));
}

static int64_t flags_of(const cc_value *item)
{
    return host->integer(host->member(item, "flags"), 0);
}

static void set_value(cc_value *item, cc_bytes octets)
{
    cc_value *value = host->new_object();
    host->set(value, "hex", hex_value(octets));
    host->set(item, "value", value);
    if (octets.size > UINT8_MAX && host->member(item, "flags"))
        host->set(item, "flags", host->new_integer(flags_of(item) | EXTENDED_LENGTH));
}

static bool add_attribute(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    const cc_value *borrowed = one_in(plan, 3) ? any_attribute(plan, other) : NULL;
    const char *key = host->member(mutant, "attributes") ? "attributes" : "moreAttributes";
    insert_anywhere(plan, array_at(mutant, key),
                    borrowed ? host->copy(borrowed) : sample(PICK(plan, attributes)));
    return true;
}

static bool add_capability(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    host->append(array_at(object_at(mutant, "open"), "moreCapabilities"),
                 sample(PICK(plan, capabilities)));
    return true;
}

static bool flip_flag(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const int bits[] = {OPTIONAL, TRANSITIVE, PARTIAL, EXTENDED_LENGTH, 1};
    cc_value *item = editable(any_attribute(plan, mutant));
    if (item)
        host->set(item, "flags", host->new_integer(flags_of(item) ^ PICK(plan, bits)));
    return item != NULL;
}

static bool retype(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    enum { ASSIGNED_TYPES = 42 };
    cc_value *item = editable(any_attribute(plan, mutant));
    if (item)
        host->set(item, "type", host->new_integer((int64_t)host->random(plan, ASSIGNED_TYPES)));
    return item != NULL;
}

/* A longer value repeats itself, so that a list stays a list. */
static bool resize(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_value *item = any_with_value(plan, mutant);
    if (!item)
        return false;
    cc_bytes old = host->bytes(plan, host->member(item, "value"));
    const size_t sizes[] = {
        0,  old.size - (old.size > 0), old.size + 1, old.size / 2, 2 * old.size, old.size + 4, 252,
        264};
    size_t size = PICK(plan, sizes);
    uint8_t *octets = host->allocate(plan, size + 1);
    for (size_t i = 0; i < size && old.size > 0; i++)
        octets[i] = old.data[i % old.size];
    set_value(item, (cc_bytes){octets, size});
    return size != old.size;
}

/* Counts and lengths inside a value are one or two octets wide, and numbers two or four. */
static bool change_inner_number(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_value *item = any_with_value(plan, mutant);
    cc_bytes old = host->bytes(plan, host->member(item, "value"));
    size_t width = (size_t)1 << host->random(plan, 3);
    if (old.size < width)
        return false;
    size_t start = host->random(plan, old.size - width + 1);
    writer number = WRITER(4);
    put_number(&number, width,
               edge_number(plan, 8 * (unsigned)width, number_in(old, start, width)));
    const cc_bytes parts[] = {first_bytes(old, start), written(&number),
                              rest_from(old, start + width)};
    set_value(item, host->join(plan, parts, COUNT(parts)));
    return true;
}

static bool misstate_length(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    cc_value *item = any_with_value(plan, mutant);
    if (item)
        host->set(item, "length",
                  host->new_integer((int64_t)edge_number(
                      plan, 8, host->bytes(plan, host->member(item, "value")).size)));
    return item != NULL;
}

static bool extend_path(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const ends[] = {"150",   "0",          "23456",       "65535",   "70000",
                                       "64512", "4294967295", "{150,70000}", "(65009)", "[65009]"};
    const char *key = one_in(plan, 3) ? "as4Path" : "asPath";
    char usual[sizeof "4294967295"];
    (void)snprintf(usual, sizeof usual, "%u",
                   (unsigned)host->integer(host->member(mutant, "originAS"), 0));
    const cc_bytes parts[] = {text_bytes(host->text(host->member(mutant, key), usual)),
                              LITERAL(" "), text_bytes(PICK(plan, ends))};
    host->set(mutant, key, host->new_bytes(host->join(plan, parts, COUNT(parts))));
    return true;
}

/* The same UPDATE takes other ways through a router: to or from a two-octet peer, or as IPv6. */
static bool change_way(cc_plan *plan, cc_value *mutant, UNUSED const cc_value *other)
{
    static const char *const ways[][2] = {
        {"open", "{\"fourOctetAS\":false}"},
        {"listener", "{\"originAS\":500,\"open\":{\"fourOctetAS\":false}}"},
        {"nlri", "[\"2001:db8:1::/48\"]"},
        {"announceFirst", "true"}};
    const char *const *way = PICK(plan, ways);
    if (host->member(mutant, way[0]))
        return false;
    host->set(mutant, way[0], sample(way[1]));
    return true;
}

bool mutate_case(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {
        add_attribute, add_attribute, add_capability,      flip_flag,           retype,
        resize,        resize,        change_inner_number, change_inner_number, misstate_length,
        extend_path,   change_way,    change_way};
    return PICK(plan, all)(plan, mutant, other);
}

/* Left out are sessions that can carry no probe, or whose terms the driver would mistake, and hold
 * times that a busy machine can outlast. */
bool is_worth_sending(const void *prepared)
{
    const script *lines = prepared;
    const speaker *r1 = &lines->speakers[R1_TO_R2];
    bool opens_first = number_in(r1->after_open, MARKER_SIZE + 2, 1) == OPEN;
    bool says_more = number_in(r1->after_open, MARKER_SIZE, 2) < r1->after_open.size;
    uint32_t hold_time = r1->offered.hold_time;
    return (r1->offered.families & lines->families) && !(opens_first && says_more) &&
           (hold_time == 0 || hold_time >= SHORTEST_SAFE_HOLD_TIME);
}
