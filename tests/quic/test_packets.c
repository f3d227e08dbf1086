/* Packets against the figures of RFC 9001's appendix A, and the bookkeeping around them. */
#include "unit.h"

#include "drivers/quic/packet.h"
#include "drivers/quic/space.h"

static secret from_hex(const char *hex)
{
    secret value = {0};
    assert_true(OPENSSL_hexstr2buf_ex(value.data, sizeof value.data, &value.size, hex, '\0'));
    return value;
}

static sealed_packet only_packet(cc_bytes datagram)
{
    reader in = read_from(datagram);
    sealed_packet packet;
    assert_true(packet_take(&in, &packet));
    assert_int_equal(in.rest.size, 0);
    return packet;
}

static packet_keys sample_keys(void)
{
    secret traffic = from_hex("9ac312a7f877468ebe69422748ad00a15443f18203a07d6060f688f30f21632b");
    packet_keys keys = {0};
    keys_set(&keys, suite_with_id(CHACHA20_POLY1305), &traffic);
    return keys;
}

UNIT_TEST(a_short_packet_is_written_and_read_as_in_the_sample)
{
    packet_keys keys = sample_keys();
    writer out = {0}, payload = {0};
    header head = {.type = ONE_RTT, .number = 654360564, .number_size = 3};
    packet_write(&out, &head, LITERAL("\x01"), &keys);
    secret expected = from_hex("4cfe4189655e5cd55c41f69080575d7999c25a5bfb");
    assert_true(same_bytes(written(&out), secret_bytes(&expected)));
    assert_int_equal(packet_overhead(&head), out.size - 1);

    sealed_packet packet = only_packet(written(&out));
    assert_false(packet_open(&packet, &keys, 0, &payload));
    assert_true(packet_open(&packet, &keys, head.number - 1000, &payload));
    assert_int_equal(packet.head.number, head.number);
    assert_true(same_bytes(written(&payload), LITERAL("\x01")));
    writer_free(&out);
    writer_free(&payload);
    keys_free(&keys);
}

UNIT_TEST(a_key_update_is_followed_only_if_it_is_authentic)
{
    packet_keys sender = sample_keys(), receiver = sample_keys();
    keys_update(&sender);
    for (int authentic = 0; authentic < 2; authentic++) {
        writer out = {0}, payload = {0};
        header head = {.type = ONE_RTT, .number_size = 4, .wrong_tag = !authentic};
        packet_write(&out, &head, LITERAL("twenty bytes of data"), &sender);
        sealed_packet packet = only_packet(written(&out));
        assert_int_equal(packet_open(&packet, &receiver, 0, &payload), authentic);
        assert_int_equal(receiver.phase, authentic);
        writer_free(&out);
        writer_free(&payload);
    }
    keys_free(&sender);
    keys_free(&receiver);
}

UNIT_TEST(a_retry_is_written_and_checked_as_in_the_sample)
{
    secret original = from_hex("8394c8f03e515708"), source = from_hex("f067a5502a4262b5");
    header head = {.type = RETRY,
                   .version = VERSION_1,
                   .source = secret_bytes(&source),
                   .token = LITERAL("token"),
                   .original = secret_bytes(&original),
                   .flipped_bits = 0x0f};
    writer out = {0};
    packet_write(&out, &head, (cc_bytes){0}, &(packet_keys){0});
    secret expected =
        from_hex("ff000000010008f067a5502a4262b5746f6b656e04a265ba2eff4d829058fb3f0f2496ba");
    assert_true(same_bytes(written(&out), secret_bytes(&expected)));
    sealed_packet packet = only_packet(written(&out));
    assert_true(same_bytes(packet.head.token, head.token));
    assert_true(retry_is_intact(&packet, head.original));
    assert_false(retry_is_intact(&packet, head.source));
    writer_free(&out);
}

UNIT_TEST(an_acknowledgment_settles_just_the_packets_that_came)
{
    enum { SENT = 10 };
    static const bool came[SENT] = {true, true, false, true, false, false, true, true, true, false};
    space sender = {0}, receiver = {0};
    for (uint64_t number = 0; number < SENT; number++) {
        flight *packet = space_track(&sender, NULL, LITERAL("\x01"));
        packet->numbers[packet->sends++] = number;
        if (came[number])
            space_receive(&receiver, number);
    }
    writer out = WRITER(64);
    space_write_ack(&receiver, &out);
    reader in = read_from(written(&out));
    frame ack;
    assert_true(frame_take(&in, &ack));
    space_take_ack(&sender, &ack);
    assert_int_equal(space_own_in_flight(&sender), 4);
    for (const flight *left = sender.unacknowledged; left; left = left->next)
        assert_false(came[left->numbers[0]]);
    space_free(&sender);
}

UNIT_TEST(pieces_become_whole_in_order_and_up_to_the_limit)
{
    assembly stream = {0};
    assert_int_equal(assembly_add(&stream, 4, LITERAL("efghij"), 8).size, 0);
    assert_int_equal(assembly_add(&stream, MAX_VARINT, LITERAL("z"), 8).size, 0);
    assert_true(same_bytes(assembly_add(&stream, 0, LITERAL("ab"), 8), LITERAL("ab")));
    assert_true(same_bytes(assembly_add(&stream, 1, LITERAL("bcd"), 8), LITERAL("cdefgh")));
    assembly_free(&stream);
}

int main(void)
{
    suites_load();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_packet_is_written_and_read_as_in_the_sample),
        cmocka_unit_test(a_key_update_is_followed_only_if_it_is_authentic),
        cmocka_unit_test(a_retry_is_written_and_checked_as_in_the_sample),
        cmocka_unit_test(an_acknowledgment_settles_just_the_packets_that_came),
        cmocka_unit_test(pieces_become_whole_in_order_and_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
