#include "mutate.h"

#include "fields.h"
#include "frames.h"
#include "parameters.h"
#include "plan.h"

enum { STREAMS_NEAR_THE_START = 16 };

static bool tests_client(const cc_value *mutant)
{
    return strcmp(host->text(host->member(mutant, "tested_party"), ""), "client") == 0;
}

static cc_value *object_with(const char *key, cc_value *member)
{
    cc_value *object = host->new_object();
    host->set(object, key, member);
    return object;
}

static cc_value *list_of(cc_value *first, cc_value *second_or_null)
{
    cc_value *list = host->new_array();
    host->append(list, first);
    if (second_or_null)
        host->append(list, second_or_null);
    return list;
}

/* Mostly small, else beside a power of two at which a rule or a machine word ends. */
static uint64_t any_varint(cc_plan *dice)
{
    static const unsigned bits[] = {6, 8, 14, 16, 30, 31, 32, 60, 62};
    if (one_in(dice, 2))
        return host->random(dice, STREAMS_NEAR_THE_START);
    return smaller((UINT64_C(1) << PICK(dice, bits)) - 1 + host->random(dice, 3), MAX_VARINT);
}

static cc_value *any_number(cc_plan *dice)
{
    return host->new_integer((int64_t)any_varint(dice));
}

static cc_value *any_bytes(cc_plan *dice)
{
    static const size_t sizes[] = {0, 1, 2, 3, 4, 8, 16, 20, 21, 32};
    static const uint8_t octets[] = {0, 0, 1, 2, 3, 4, 0x21, 0x40, 0x7f, 0x80, 0xff};
    writer out = WRITER(32);
    for (size_t left = PICK(dice, sizes); left > 0; left--)
        put_number(&out, 1, PICK(dice, octets));
    return object_with("hex", hex_value(written(&out)));
}

static bool change_hello(cc_value *mutant, field_id id, cc_value *value)
{
    cc_value *fields = object_with("field_name", host->new_text(field_rules[id].name));
    host->set(fields, "new_value", value);
    cc_value *change = object_with("mutation", host->new_text("modify_field"));
    host->set(change, "target", host->new_text(tests_client(mutant) ? "server" : "client"));
    host->set(change, "fields", fields);
    host->append(array_at(mutant, "mutations"), change);
    return true;
}

static bool remove_field(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    return change_hello(mutant, (field_id)host->random(dice, FIELD_COUNT), host->new_null());
}

static bool add_extension(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    static const int types[] = {0,  1,  5,  10, 11, 13, 14, 15,     16,    18, 19,
                                20, 21, 22, 23, 27, 28, 35, 41,     42,    43, 44,
                                45, 47, 48, 49, 50, 51, 57, 0xfe0d, 0xff01};
    bool encrypted = tests_client(mutant) && one_in(dice, 2);
    cc_value *type = host->new_integer(PICK(dice, types));
    return change_hello(mutant, encrypted ? FIELD_ENCRYPTED_EXTENSIONS : FIELD_OTHER_EXTENSIONS,
                        list_of(list_of(type, any_bytes(dice)), NULL));
}

static bool set_parameter(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    writer number = WRITER(8);
    put_varint(&number, any_varint(dice));
    cc_value *value =
        one_in(dice, 4) ? any_bytes(dice) : object_with("hex", hex_value(written(&number)));
    uint64_t id = one_in(dice, 16) ? MAX_DATAGRAM_FRAME_SIZE : host->random(dice, 18);
    return change_hello(mutant, FIELD_PARAMETERS,
                        list_of(list_of(host->new_integer((int64_t)id), value), NULL));
}

static cc_value *any_frame(cc_plan *dice)
{
    const frame_rule *rule = &frame_rules[host->random(dice, FRAME_HANDSHAKE_DONE + 1)];
    if (!rule->name)
        rule = &frame_rules[FRAME_STREAM];
    cc_value *made = object_with("type", host->new_text(rule->name));
    for (const part_id *part = rule->parts; *part; part++)
        if (*part < PART_RESET_TOKEN && !one_in(dice, 3))
            host->set(made, part_names[*part],
                      *part < PART_DATA ? any_number(dice) : any_bytes(dice));
    if (rule == &frame_rules[FRAME_STREAM] && one_in(dice, 2))
        host->set(made, "fin", host->new_boolean(true));
    return made;
}

/* To a step that has such a list, or else as a new step with `key` set to `usual`. */
static bool add_to_steps(cc_plan *dice, cc_value *mutant, const char *list, cc_value *element,
                         const char *key, const char *usual)
{
    cc_value *steps = array_at(mutant, "steps"), *chosen = editable(any_element(dice, steps));
    if (host->member(chosen, list) && one_in(dice, 2)) {
        insert_anywhere(dice, array_at(chosen, list), element);
        return true;
    }
    cc_value *added = object_with(key, host->new_text(usual));
    host->set(added, list, list_of(element, NULL));
    host->append(steps, added);
    return true;
}

static bool add_frame(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    static const char *const packets[] = {"initial", "handshake", "1rtt", "1rtt", "1rtt", "1rtt"};
    cc_value *made = any_frame(dice);
    return add_to_steps(dice, mutant, "frames", made, "packet", PICK(dice, packets));
}

static bool add_http3_frame(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    static const char *const types[] = {"data",        "headers", "settings",   "push_promise",
                                        "cancel_push", "goaway",  "max_push_id"};
    enum { FIRST_WITH_ID = 3, PRIORITY_UPDATE = 0xf0700 };
    if (tests_client(mutant))
        return false;
    size_t type = host->random(dice, COUNT(types) + 1);
    cc_value *made = object_with("type", type < COUNT(types) ? host->new_text(types[type])
                                                             : host->new_integer(PRIORITY_UPDATE));
    if (type >= FIRST_WITH_ID)
        host->set(made, "id", any_number(dice));
    if (type < FIRST_WITH_ID || one_in(dice, 3))
        host->set(made, "data", any_bytes(dice));
    return add_to_steps(dice, mutant, "http3", made, "stream",
                        one_in(dice, 2) ? "control" : "request");
}

static bool add_field(cc_plan *dice, cc_value *mutant, const cc_value *other UNUSED)
{
    static const char *const fields[][2] = {{":method", "CONNECT"},
                                            {":scheme", "http"},
                                            {":authority", "other.test"},
                                            {":path", "/index.html"},
                                            {":protocol", "websocket"},
                                            {"host", "example.test"},
                                            {"content-length", "1"},
                                            {"content-length", "-0"},
                                            {"cookie", "a=b"},
                                            {"expect", "100-continue"},
                                            {"priority", "u=7, i"},
                                            {"proxy-connection", "close"},
                                            {"te", "trailers"},
                                            {"transfer-encoding", "trailers"}};
    cc_value *request = editable(host->member(mutant, "request"));
    if (!request)
        return false;
    const char *const *field = PICK(dice, fields);
    cc_value *list = array_at(request, one_in(dice, 5) ? "trailers" : "headers");
    host->splice(list, field[0][0] == ':' ? 0 : host->length(list), 0,
                 list_of(host->new_text(field[0]), host->new_text(field[1])));
    return true;
}

bool mutate_case(cc_plan *dice, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {remove_field, add_extension,   set_parameter, add_frame,
                                    add_frame,    add_http3_frame, add_field,     add_field};
    return PICK(dice, all)(dice, mutant, other);
}

bool is_worth_sending(const void *prepared)
{
    return !((const plan *)prepared)->changes_tested_party;
}
