#include "unit.h"

#include "drivers/bgp/adj_rib.h"
#include "drivers/bgp/as_path.h"
#include "drivers/bgp/flaw.h"

static void assert_written(const writer *out, cc_bytes expected)
{
    assert_false(out->overflowed);
    assert_int_equal(out->size, expected.size);
    assert_memory_equal(out->data, expected.data, expected.size);
}

static as_path path;

UNIT_TEST(a_path_has_all_four_segment_types)
{
    assert_null(parse_as_path("(1 2) [3] 4 65536 {5,6}", &path));
    writer out = WRITER(64);
    put_as_path(&out, &path, 2);
    assert_written(&out, LITERAL("\3\2\0\1\0\2"
                                 "\4\1\0\3"
                                 "\2\2\0\4\x5b\xa0"
                                 "\1\2\0\5\0\6"));
}

UNIT_TEST(only_a_plain_sequence_is_split_when_full)
{
    char text[600] = "(";
    for (size_t i = 0; i < 256; i++)
        memcpy(text + 1 + 2 * i, "7 ", sizeof "7 ");
    writer out = WRITER(2048);
    assert_null(parse_as_path(text + 1, &path));
    put_as_path(&out, &path, 4);
    assert_int_equal(out.size, 2 + 255 * 4 + 2 + 4);
    assert_memory_equal(out.data + out.size - 6, "\2\1\0\0\0\7", 6);
    assert_false(out.overflowed);

    text[strlen(text) - 1] = ')';
    out.size = 0;
    assert_null(parse_as_path(text, &path));
    put_as_path(&out, &path, 4);
    assert_true(out.overflowed);
}

UNIT_TEST(sets_are_sorted_and_sequences_are_not)
{
    assert_null(parse_as_path(" (2 1)(2) [9 8 9] 5 4 4 { 4294967295, 1 }", &path));
    char *text = normal_path_text(&path);
    assert_string_equal(text, "(2 1) (2) [8,9] 5 4 4 {1,4294967295}");
    free(text);
}

UNIT_TEST(malformed_paths_and_prefixes_are_refused)
{
    const char *paths[] = {"(1", "1)", "(1}", "((1))", "{}", "-1", "1.5", "4294967296", "1\n2"};
    for (size_t i = 0; i < COUNT(paths); i++)
        assert_non_null(parse_as_path(paths[i], &path));
    const char *prefixes[] = {"",
                              "10.0.0.0",
                              "10.0.0/8",
                              "10.0.0.0/33",
                              "10.0.0.1/8",
                              "10.0.0.0/8 ",
                              "10.0.0.0/008",
                              "::/129",
                              "2001:db8::1/64",
                              ":::/0"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        assert_false(parse_prefix(prefixes[i], &(prefix){0}));
}

UNIT_TEST(trailing_bits_are_sent_but_not_read)
{
    prefix route;
    assert_true(parse_prefix("203.0.113.0/23", &route));
    writer out = WRITER(8);
    put_prefix(&out, route);
    assert_written(&out, LITERAL("\x17\xcb\0\x71"));
    assert_true(take_prefix(&(reader){.rest = written(&out)}, IPV4, &route));
    assert_string_equal(prefix_text(route).text, "203.0.112.0/23");
}

#define OPEN_START "\4\x5b\xa0\0\x5a\xc0\0\2\1"

UNIT_TEST(an_open_offers_what_its_capabilities_say)
{
    offer bare = read_offer(LITERAL(OPEN_START "\0"));
    assert_true(bare.as == AS_TRANS && bare.as_width == 2 && bare.families == FAMILY_BIT(IPV4) &&
                !bare.refresh);
    assert_false(bare.names_families);
    offer ipv6 = read_offer(LITERAL(OPEN_START "\x12\2\2\2\0\2\x0c\1\4\0\2\0\1\x41\4\0\1\0\0"));
    assert_true(ipv6.as == 65536 && ipv6.as_width == 4 && ipv6.families == FAMILY_BIT(IPV6) &&
                ipv6.refresh);
}

#define IGP "\0\0\0\4\x40\1\1\0"
#define EGP "\0\0\0\4\x40\1\1\1"
#define FIRST "\x08\x0a"
#define SECOND "\x08\x0b"

static bool is_news(adj_rib *told, cc_bytes body)
{
    return brings_news(told, body, DEFAULT_PREFIX);
}

UNIT_TEST(the_relay_passes_on_only_news)
{
    static adj_rib told;
    assert_true(is_news(&told, LITERAL(IGP FIRST SECOND)));
    assert_false(is_news(&told, LITERAL(IGP SECOND)));
    assert_true(is_news(&told, LITERAL(EGP FIRST)));
    assert_true(is_news(&told, LITERAL(IGP FIRST)));
    assert_true(is_news(&told, LITERAL("\0\2" FIRST "\0\0")));
    assert_false(is_news(&told, LITERAL("\0\0\0\x08\x80\x0f\5\0\1\1" FIRST)));
    assert_true(is_news(&told, LITERAL(IGP FIRST)));
    assert_false(is_news(&told, LITERAL(IGP "\x20\xc6\x12\0\1")));
    assert_false(is_news(&told, LITERAL("\0\0\0\0")));
    assert_false(is_news(&told, LITERAL("\0\0\0\6\x80\x0f\3\0\2\1")));
    assert_true(is_news(&told, LITERAL(IGP "\x21")));
    assert_false(is_news(&told, LITERAL(IGP "\x21")));
}

UNIT_TEST(a_multiprotocol_attribute_announces_too)
{
    update message = read_update(LITERAL("\0\0\0\x0e\x80\x0e\x0b\0\1\1\4\xc0\0\2\1\0" FIRST));
    assert_true(announces(message, (prefix){{IPV4, {10}}, 8}));
    assert_false(announces(message, (prefix){{IPV4, {10}}, 9}));
}

static const terms external = {EXTERNAL_LINK, 100, 4, FAMILY_BIT(IPV4) | FAMILY_BIT(IPV6), 4096};

UNIT_TEST(an_ipv6_route_is_read_as_it_was_written)
{
    prefix route;
    assert_true(parse_prefix("2001:DB8:2::/47", &route));
    writer out = WRITER(128);
    put_own_route(&out, external, route, node_address(R1, IPV6), 0);
    cc_bytes body = rest_from(written(&out), HEADER_SIZE);
    update message = read_update(body);
    address next_hop;
    assert_true(address_from(next_hop_of(message, route), &next_hop));
    assert_string_equal(address_text(next_hop).text, "2001:db8::1");
    assert_true(next_prefix(&message.announced, &route));
    assert_string_equal(prefix_text(route).text, "2001:db8:2::/47");
    assert_int_equal(find_flaws(body, external).count, 0);
    assert_true(is_probe_route(probe_route(SENTINELS + 255, IPV6)) && !is_probe_route(route));
}

static flaws flaws_with(cc_bytes more_attributes, terms agreed)
{
    writer body = WRITER(256), hops = WRITER(6);
    put_number(&hops, 2, AS_SEQUENCE << 8 | 1);
    put_number(&hops, agreed.as_width, 100);
    put_number(&body, 2, 0);
    length_field attributes = begin_block(&body, 2);
    put_usual_attributes(&body, EXTERNAL_LINK, written(&hops), LITERAL("\xc0\0\2\1"));
    put_bytes(&body, more_attributes);
    end_block(&body, attributes);
    put_prefix(&body, DEFAULT_PREFIX);
    return find_flaws(written(&body), agreed);
}

UNIT_TEST(each_flaw_has_its_remedy_and_the_strongest_counts)
{
    const struct {
        cc_bytes attributes;
        size_t as_width;
        remedy due;
        bool may_be_sent;
        const char *what;
    } rows[] = {
        {LITERAL("\x80\4\3abc"), 4, WITHDRAW_ROUTE, false, "a wrong length for MULTI_EXIT_DISC"},
        {LITERAL("\xc0\4\4abcd"), 4, WITHDRAW_ROUTE, false, "wrong flags on MULTI_EXIT_DISC"},
        {LITERAL("\xc0\7\6abcdef"), 4, DISCARD_ATTRIBUTE, false, "a wrong length for AGGREGATOR"},
        {LITERAL("\xc0\7\6\0\0cdef"), 2, DISCARD_ATTRIBUTE, false, "AS 0 in AGGREGATOR"},
        {LITERAL("\xc0\x11\2\2\0"), 2, DISCARD_ATTRIBUTE, false, "a malformed AS4_PATH"},
        {LITERAL("\xc0\x11\6\2\1\0\0\0\x64"), 2, ACCEPT, true, "a well-formed AS4_PATH"},
        {LITERAL("\xc0\x11\6\2\1abcd"), 2, UNKNOWN_REMEDY, true, "AS4_PATH"},
        {LITERAL("\x80\x0e\x15\0\2\1\x10\x20\1\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\1\1"), 4,
         UNKNOWN_REMEDY, false, "a reserved octet that is not zero in MP_REACH_NLRI"},
        {LITERAL("\x40\1\1\7"), 4, DISCARD_ATTRIBUTE, false, "a repeated attribute"},
        {LITERAL("\xc0\1\0"), 4, KEEP_SESSION, false, "a repeated attribute"},
        {LITERAL("\x40\5\1a"), 4, DISCARD_ATTRIBUTE, true, "an outsider's LOCAL_PREF"},
        {LITERAL("\x40\6\1a\xc0\x08\0"), 4, WITHDRAW_ROUTE, false,
         "a wrong length for COMMUNITIES"},
        {LITERAL("\x80\x0f\4\0\2\1\x81"), 4, RESET_SESSION, false, "a malformed MP_UNREACH_NLRI"},
        {LITERAL("\xc0\x08\0\xc0\x28\1a"), 4, UNKNOWN_REMEDY, true, ""},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        terms agreed = external;
        agreed.as_width = rows[i].as_width;
        flaw found = flaws_with(rows[i].attributes, agreed).strongest;
        assert_string_equal(found.what, rows[i].what);
        assert_int_equal(found.remedy, rows[i].due);
        assert_int_equal(found.on_sending.rfc == 0, rows[i].may_be_sent);
    }
    assert_int_equal(flaws_with(LITERAL("\x80\4\4abcd\xc0\xf0\1a"), external).count, 0);
}

UNIT_TEST(an_update_is_not_named_after_one_flaw_where_another_may_be_the_cause)
{
    assert_string_equal(flaws_with(LITERAL("a"), external).strongest.what,
                        "stray octets after the last attribute");
    assert_int_equal(flaws_with(LITERAL("\x40\x12\0"), external).count, 2);
    flaws zero_first = find_flaws(
        LITERAL("\0\0\0\x14\x40\1\1\0\x40\2\6\2\1\0\0\0\0\x40\3\4\xc0\0\2\1\x08\x0a"), external);
    assert_string_equal(zero_first.found[0].what, "AS 0 in AS_PATH");
    assert_int_equal(zero_first.strongest.remedy, UNKNOWN_REMEDY);
    flaws only_origin = find_flaws(LITERAL("\0\0\0\4\x40\1\1\0"), external);
    assert_int_equal(only_origin.strongest.remedy, UNKNOWN_REMEDY);
    assert_false(is_host_address((address){IPV4, {0, 255, 0, 0}}));
}

UNIT_TEST(a_receiver_keeps_the_choices_that_the_rfcs_leave_it)
{
    flaw bad_ipv6 = flaws_with(LITERAL("\x80\x0f\4\0\2\1\x81"), external).strongest;
    assert_int_equal(bad_ipv6.confined_to, FAMILY_BIT(IPV6));
    assert_int_equal(flaws_with(LITERAL("\x80\x0f\1\0"), external).strongest.confined_to, 0);

    terms stranger = external;
    stranger.sender_as++;
    assert_int_equal(flaws_with(LITERAL(""), stranger).strongest.remedy, UNKNOWN_REMEDY);

    flaws unused_next_hop = find_flaws(LITERAL("\0\0\0\7\xc0\3\4\xc0\0\2\1"), external);
    assert_string_equal(unused_next_hop.found[0].what, "wrong flags on NEXT_HOP");
    assert_int_equal(unused_next_hop.found[0].remedy, KEEP_SESSION);
}

/* Each body has an allocation of its own size, so that a sanitizer sees any overrun. */
UNIT_TEST(any_update_is_news_at_most_once)
{
    static adj_rib told;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t size = 1 + random_below(&seed, 24);
        uint8_t *body = malloc(size);
        assert_non_null(body);
        for (size_t i = 0; i < size; i++)
            body[i] = (uint8_t)random_below(&seed, i < 3 ? 1 : 16);
        told.count = 0;
        find_flaws((cc_bytes){body, size}, external);
        read_offer((cc_bytes){body, size});
        is_news(&told, (cc_bytes){body, size});
        assert_false(is_news(&told, (cc_bytes){body, size}));
        free(body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_has_all_four_segment_types),
        cmocka_unit_test(only_a_plain_sequence_is_split_when_full),
        cmocka_unit_test(sets_are_sorted_and_sequences_are_not),
        cmocka_unit_test(malformed_paths_and_prefixes_are_refused),
        cmocka_unit_test(trailing_bits_are_sent_but_not_read),
        cmocka_unit_test(an_open_offers_what_its_capabilities_say),
        cmocka_unit_test(the_relay_passes_on_only_news),
        cmocka_unit_test(a_multiprotocol_attribute_announces_too),
        cmocka_unit_test(an_ipv6_route_is_read_as_it_was_written),
        cmocka_unit_test(each_flaw_has_its_remedy_and_the_strongest_counts),
        cmocka_unit_test(an_update_is_not_named_after_one_flaw_where_another_may_be_the_cause),
        cmocka_unit_test(a_receiver_keeps_the_choices_that_the_rfcs_leave_it),
        cmocka_unit_test(any_update_is_news_at_most_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
