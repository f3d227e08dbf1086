#include "unit.h"

#include "lawful_reading.h"

#include <stdio.h>

#define HOST "Host: example.test\r\n"
#define POST "POST /a HTTP/1.1\r\n" HOST
#define CHUNKS POST "Transfer-Encoding: chunked\r\n\r\n"
#define HELLO "5\r\nhello\r\n0\r\n\r\n"
#define NEXT "GET /next HTTP/1.1\r\n" HOST "\r\n"

/* Words: a status, or a request as TARGET=BODY. It is a POST if its target is /a. */
static size_t read_deeds(cc_bytes words, deed *deeds)
{
    size_t count = 0;
    for (cc_bytes word; (word = first_bytes(words, span_until(words, " "))).size;) {
        words = rest_from(words, word.size + 1);
        cc_bytes target = first_bytes(word, span_until(word, "="));
        cc_bytes body = rest_from(word, target.size + 1);
        deeds[count++] = (deed){.taken = *word.data == '/',
                                .status = (int)take_digits(&word, 10),
                                .method = text_bytes(target.size == 2 ? "POST" : "GET"),
                                .target = target,
                                .body = body,
                                .body_size = body.size};
    }
    return count;
}

UNIT_TEST(each_fault_names_its_rule_and_a_lawful_server_has_none)
{
    static const struct {
        const char *stream, *deeds;
        ending ending;
        const char *fault;
    } samples[] = {
        {CHUNKS HELLO NEXT, "/a=hello /next", READS_ON, ""},
        {CHUNKS HELLO NEXT, "/a=hello", CLOSES, ""},
        {CHUNKS HELLO NEXT, "411", CLOSES, ""},
        {CHUNKS HELLO NEXT, "400", CLOSES, "7.1 MUST refuse a request with a chunked body"},
        {CHUNKS HELLO NEXT, "/a=hello 400", CLOSES,
         "7.1 MUST misplace the end of a request with a chunked body"},
        {CHUNKS HELLO NEXT, "/a=hello", FALLS_SILENT,
         "7.1 MUST misplace the end of a request with a chunked body"},
        {CHUNKS HELLO "GET /ne", "", FALLS_SILENT, ""},
        {CHUNKS HELLO "junk\r\n", "400", CLOSES, ""},
        {CHUNKS "5\nhello\r\n0\r\n\r\n", "/a=hello", CLOSES,
         "7.1 SHOULD take a request with a bare LF in the line of a chunk's size"},
        {CHUNKS "5\nhello\r\n0\r\n\r\n", "", FALLS_SILENT, ""},
        {CHUNKS "5\r\nhello\r\n0\r\nX-A: b\n\r\n" NEXT, "/a=hello /next", READS_ON, ""},
        {CHUNKS "5\r\nhello\r\n0\r\nX-A: b\n\r\n", "", FALLS_SILENT, ""},
        {CHUNKS "5\r\nhello\r\n0\r\n", "/a=hello", FALLS_SILENT, ""},
        {CHUNKS "5\r\nhel", "/a=hel", CLOSES, "6.3 MUST take a request with its end still to come"},
        {CHUNKS "10000000000000005\r\nhello\r\n0\r\n\r\n", "/a=hello", CLOSES,
         "7.1 MUST take a request with a huge chunk size"},
        {POST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n" HELLO NEXT, "/a=hello",
         CLOSES, ""},
        {POST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n" HELLO, "/a=hello", READS_ON,
         "6.1 MUST keep reading after a request with both Content-Length and Transfer-Encoding"},
        {POST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n" HELLO, "/a=5 400", CLOSES,
         "6.1 MUST misplace the end of a request with both Content-Length and Transfer-Encoding"},
        {POST "Content-Length: x\r\n\r\n" NEXT, "400 /next", CLOSES,
         "6.3 MUST keep reading after it refuses a request with a Content-Length that is not a "
         "number"},
        {POST "Content-Length: +9\r\n\r\n", "", FALLS_SILENT,
         "6.3 MUST wait for more of a request with a Content-Length that is not a number"},
        {POST "Content-Length: 42\r\n\r\n" NEXT, "405 /next", CLOSES,
         "6.3 MUST keep reading after it refuses a request with a valid Content-Length"},
        {POST "Content-Length: 1\r\n\r\nx" NEXT, "405 /next", READS_ON, ""},
        {POST "X-A: b\nContent-Length: 1\r\n\r\nx", "/a=x", READS_ON, ""},
        {POST "X-A: b\nContent-Length: 1\r\n\r\nx", "/a=", FALLS_SILENT, ""},
        {POST "X-A: b\rContent-Length: 1\r\n\r\nx", "/a=x", CLOSES,
         "2.2 MUST misplace the end of a request with a bare CR"},
        {POST "X(: b\r\n\r\n" NEXT, "/a= /next", READS_ON,
         "2.2 SHOULD take a request with a field name that is not a token"},
        {POST "Upgrade: x\r\nConnection: upgrade\r\n\r\n" NEXT, "/a=", FALLS_SILENT, ""},
        {POST "Upgrade: x\r\nContent-Length: 5555555555555555\r\n\r\n", "/a=", CLOSES,
         "6.3 MUST misplace the end of a request with an Upgrade field"},
        {POST "Content-Length: 5555555555555555\r\n\r\n", "/a=", CLOSES,
         "8.6 MUST take a request with a huge Content-Length"},
        {"POST \x01 HTTP/1.1\r\n" HOST "Expect: 100-continue\r\n\r\n" NEXT, "/next", CLOSES,
         "6.3 MUST misplace the end of a request with an Expect field"},
        {POST "Transfer-Encoding: \",chunked\r\n\r\n" HELLO, "/a=hello", READS_ON, ""},
        {POST "Transfer-Encoding: x;a=\",chunked\"\r\n\r\n" HELLO, "/a=hello", CLOSES,
         "6.3 MUST take a request with a Transfer-Encoding that does not end in chunked"},
        {"POST /a HTTP/2.0\r\n\r\n" NEXT, "/a=anything /other", READS_ON, ""},
    };
    for (size_t i = 0; i < COUNT(samples); i++) {
        deed deeds[4];
        conduct seen = {deeds, read_deeds(text_bytes(samples[i].deeds), deeds),
                        .ending = samples[i].ending};
        verdict found = judge(text_bytes(samples[i].stream), &seen);
        char said[256] = "";
        if (found.count)
            snprintf(said, sizeof said, "%s %s %s", found.faults[0].rule.section,
                     found.faults[0].rule.level, found.faults[0].does);
        if (strcmp(said, samples[i].fault) != 0 || found.count > 1)
            fail_msg("sample %zu gives \"%s\"", i, said);
    }
}

UNIT_TEST(a_trailer_field_may_not_turn_up_in_the_next_request)
{
#define TRAILED CHUNKS "0\r\nX-A: b\r\n\r\n"
    writer fields = WRITER(64);
    put_block(&fields, FIELD_WIDTH, LITERAL("x-a"));
    put_block(&fields, FIELD_WIDTH, LITERAL(""));
    deed deeds[2];
    conduct seen = {deeds, read_deeds(LITERAL("/a= /next"), deeds), .ending = READS_ON};
    assert_int_equal(judge(LITERAL(TRAILED NEXT), &seen).count, 0);
    deeds[1].fields = written(&fields);
    assert_string_equal(judge(LITERAL(TRAILED NEXT), &seen).faults[0].does,
                        "put a trailer field among the header fields of the next request");
    assert_int_equal(
        judge(LITERAL(TRAILED "GET /next HTTP/1.1\r\n" HOST "X-A:\r\n\r\n"), &seen).count, 0);
}

static void put_random_request(writer *out, writer *body, uint64_t *seed)
{
    static const char *const extensions[] = {"", ";a", " ; a = b", ";a=\"\\\";\";c"};
    static const char *const bits[] = {"a", "\r\n", "0\r\n\r\n", (NEXT), "\xff"};
    bool chunked = random_below(seed, 2);
    writer chunks = WRITER(2048);
    char line[64];
    for (size_t count = random_below(seed, 6); count; count--) {
        cc_bytes data = text_bytes(bits[random_below(seed, COUNT(bits))]);
        snprintf(line, sizeof line, random_below(seed, 2) ? "%zx%s\r\n" : "0%zX%s\r\n", data.size,
                 extensions[random_below(seed, COUNT(extensions))]);
        put_bytes(&chunks, text_bytes(line));
        put_bytes(&chunks, data);
        put_bytes(&chunks, LITERAL("\r\n"));
        put_bytes(body, data);
    }
    put_bytes(&chunks, text_bytes(random_below(seed, 2) ? "0\r\n\r\n" : "00;a\r\nX-A: b\r\n\r\n"));
    snprintf(line, sizeof line, "content-length:\t%03zu \r\n\r\n", body->size);
    put_bytes(out, text_bytes(chunked ? CHUNKS : POST));
    put_bytes(out, text_bytes(chunked ? "" : line));
    put_bytes(out, written(chunked ? &chunks : body));
}

UNIT_TEST(valid_requests_have_one_reading_and_damaged_ones_keep_the_properties)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 1500; round++) {
        writer stream = WRITER(8192), bodies[] = {WRITER(512), WRITER(512), WRITER(512)};
        for (size_t i = 0; i < COUNT(bodies); i++)
            put_random_request(&stream, &bodies[i], &seed);
        lawful_reading read;
        read_lawfully(written(&stream), (line_rules){round % 3, round / 3 % 3}, &read);
        assert_int_equal(read.count, COUNT(bodies));
        for (size_t i = 0; i < COUNT(bodies); i++) {
            assert_true(same_bytes(read.deeds[i].body, written(&bodies[i])));
            assert_int_equal(read.requests[i].traits & ~VALID_TRAITS, 0);
        }
        conduct seen = {read.deeds, read.count, .ending = READS_ON};
        assert_int_equal(judge(written(&stream), &seen).count, 0);
        read.deeds[random_below(&seed, read.count)].body_size++;
        assert_true(judge(written(&stream), &seen).faults[0].framing);

        for (size_t edits = 1 + random_below(&seed, 3); edits; edits--)
            stream.data[random_below(&seed, stream.size)] =
                "\r\n \t:;,0f\""[random_below(&seed, 11)];
        const char *property = broken_property(written(&stream));
        if (property)
            fail_msg("round %zu: %s", round, property);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_names_its_rule_and_a_lawful_server_has_none),
        cmocka_unit_test(a_trailer_field_may_not_turn_up_in_the_next_request),
        cmocka_unit_test(valid_requests_have_one_reading_and_damaged_ones_keep_the_properties)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
