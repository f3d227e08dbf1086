#include "mutate.h"

#include "plan.h"

#include <stdio.h>

#define NEXT_REQUEST "GET /next HTTP/1.1\r\nHost: example.test\r\n\r\n"

/* One whole request of the mutant's stream. The views are into the stream. */
typedef struct {
    cc_plan *making;
    cc_value *mutant;
    cc_bytes stream, whole;
    cc_bytes content; /* all that follows its head */
    message read;
} chosen_request;

static bool choose_request(chosen_request *chosen)
{
    chosen->stream = host->bytes(chosen->making, host->member(chosen->mutant, "stream"));
    size_t seen = 0;
    message next;
    for (reader in = read_from(chosen->stream); in.rest.size;) {
        cc_bytes rest = in.rest;
        take_request(&in, (line_rules){0}, &next);
        if (next.extent != WHOLE || !next.fields.size)
            break;
        /* One with content has more to change. */
        size_t weight = next.traits & (TRAIT(SIZED) | TRAIT(CHUNKED)) ? 3 : 1;
        if (host->random(chosen->making, seen += weight) >= weight)
            continue;
        chosen->read = next;
        chosen->whole = first_bytes(rest, rest.size - in.rest.size);
    }
    reader head = read_from(rest_from(
        chosen->whole, seen ? (size_t)(chosen->read.fields.data - chosen->whole.data) : 0));
    while (take_line(&head).size)
        continue;
    chosen->content = head.rest;
    return seen && !head.failed;
}

static bool replace(const chosen_request *chosen, cc_bytes part, cc_bytes replacement)
{
    host->set(chosen->mutant, "stream",
              with_part_replaced(chosen->making, chosen->stream, part, replacement));
    return true;
}

static cc_bytes end_of(cc_bytes part)
{
    return rest_from(part, part.size);
}

static bool add_field(const chosen_request *chosen)
{
    static const char *const fields[] = {"Content-Length: 0\r\n",
                                         "Content-Length: 5\r\n",
                                         "Transfer-Encoding: chunked\r\n",
                                         "Transfer-Encoding: gzip, chunked\r\n",
                                         "Transfer-Encoding: identity\r\n",
                                         "Connection: close\r\n",
                                         "Connection: keep-alive\r\n",
                                         "Connection: X-A, Content-Length\r\nX-A: b\r\n",
                                         "Expect: 100-continue\r\n",
                                         "Host: other.test\r\n",
                                         "Trailer: X-A\r\n",
                                         "Upgrade: other\r\n",
                                         "Connection: Upgrade\r\nUpgrade: other\r\n",
                                         "Content-Type: text/plain\r\n",
                                         "X-A: b\r\n",
                                         "X-A:\r\n"};
    cc_bytes line = any_piece(chosen->making, chosen->read.fields, "\n");
    return replace(chosen, first_bytes(line, 0), text_bytes(PICK(chosen->making, fields)));
}

static bool change_method(const chosen_request *chosen)
{
    static const char *const methods[] = {"GET",    "HEAD",    "POST",  "PUT",
                                          "DELETE", "OPTIONS", "PATCH", "TRACE"};
    return replace(chosen, chosen->read.method, text_bytes(PICK(chosen->making, methods)));
}

static bool change_target(const chosen_request *chosen)
{
    static const char *const targets[] = {"*", "/", "/a?b=c", "http://example.test/a", "/a%20b"};
    return replace(chosen, chosen->read.target, text_bytes(PICK(chosen->making, targets)));
}

static bool change_version(const chosen_request *chosen)
{
    if (!chosen->read.target.size)
        return false;
    cc_bytes line =
        rest_from(chosen->whole, (size_t)(chosen->read.target.data - chosen->whole.data) +
                                     chosen->read.target.size);
    return replace(chosen, first_bytes(line, span_until(line, "\r\n")), LITERAL(" HTTP/1.0"));
}

/* It shows where the server ended the one before. */
static bool add_next_request(const chosen_request *chosen)
{
    return replace(chosen, end_of(chosen->whole), LITERAL(NEXT_REQUEST));
}

static bool repeat_request(const chosen_request *chosen)
{
    writer copies = {0};
    for (size_t left = 1 + host->random(chosen->making, one_in(chosen->making, 4) ? 12 : 2); left;
         left--)
        put_bytes(&copies, chosen->whole);
    replace(chosen, end_of(chosen->whole), written(&copies));
    writer_free(&copies);
    return true;
}

static void put_formatted(writer *out, const char *before, size_t number, bool hex,
                          const char *after)
{
    char text[64];
    snprintf(text, sizeof text, hex ? "%s%zx%s" : "%s%zu%s", before, number, after);
    put_bytes(out, text_bytes(text));
}

static void put_any_body(cc_plan *making, writer *out, cc_bytes old)
{
    static const char *const bodies[] = {"", "a", "\r\n", "0\r\n\r\n", "a\r\nb\n", NEXT_REQUEST};
    static const size_t sizes[] = {9, 10, 15, 16, 26, 100, 255, 256, 1000, 4096};
    uint64_t sort = host->random(making, 3);
    if (sort < 2)
        put_bytes(out, sort || !old.size ? text_bytes(PICK(making, bodies)) : old);
    for (size_t left = sort == 2 ? PICK(making, sizes) : 0; left; left--)
        put_bytes(out, LITERAL("a"));
}

static void put_chunks(cc_plan *making, writer *out, cc_bytes body)
{
    for (size_t cuts = host->random(making, 3); body.size; cuts -= cuts > 0) {
        cc_bytes data = first_bytes(body, cuts ? 1 + host->random(making, body.size) : body.size);
        put_formatted(out, "", data.size, true, "\r\n");
        put_bytes(out, data);
        put_bytes(out, LITERAL("\r\n"));
        body = rest_from(body, data.size);
    }
    put_bytes(out, LITERAL("0\r\n\r\n"));
}

static bool is_framing(cc_bytes line)
{
    cc_bytes name = first_bytes(line, span_until(line, ":"));
    return same_but_for_case(name, LITERAL("content-length")) ||
           same_but_for_case(name, LITERAL("transfer-encoding"));
}

/* Another body or another framing, or both, and rightly so. */
static bool reframe(const chosen_request *chosen)
{
    writer body = {0}, rest = {0};
    put_any_body(chosen->making, &body, shown_body(&chosen->read));
    reader fields = read_from(chosen->read.fields);
    for (cc_bytes line; (line = take_line(&fields)).size;) {
        if (is_framing(line))
            continue;
        put_bytes(&rest, line);
        put_bytes(&rest, LITERAL("\r\n"));
    }
    if (((chosen->read.traits & TRAIT(CHUNKED)) != 0) != one_in(chosen->making, 3)) {
        put_bytes(&rest, LITERAL("Transfer-Encoding: chunked\r\n\r\n"));
        put_chunks(chosen->making, &rest, written(&body));
    } else {
        put_formatted(&rest, "Content-Length: ", body.size, false, "\r\n\r\n");
        put_bytes(&rest, written(&body));
    }
    replace(chosen,
            rest_from(chosen->whole, (size_t)(chosen->read.fields.data - chosen->whole.data)),
            written(&rest));
    writer_free(&body);
    writer_free(&rest);
    return true;
}

static bool add_extension(const chosen_request *chosen)
{
    static const char *const extensions[] = {";a",     ";a=b",    ";a=\"b\"", ";a=\"b\\\"c\"",
                                             ";a=b;c", " ; a = b"};
    if (!(chosen->read.traits & TRAIT(CHUNKED)))
        return reframe(chosen);
    cc_bytes at = end_of(chosen->content);
    size_t seen = 0;
    for (reader in = read_from(chosen->content); !in.failed;) {
        cc_bytes line = take_line(&in), digits = line;
        uint64_t size = take_digits(&digits, 16);
        at = !in.failed && one_in(chosen->making, ++seen) ? end_of(line) : at;
        if (!size)
            break;
        take_bytes(&in, size + 2);
    }
    return replace(chosen, at, text_bytes(PICK(chosen->making, extensions)));
}

static bool add_trailer(const chosen_request *chosen)
{
    static const char *const trailers[] = {"X-A: b\r\n",
                                           "X-A: b\r\n",
                                           "X-A: b\r\nX-B: c\r\n",
                                           "Content-Length: 5\r\n",
                                           "Transfer-Encoding: chunked\r\n",
                                           "Connection: close\r\n",
                                           "Host: other.test\r\n"};
    if (!(chosen->read.traits & TRAIT(CHUNKED)))
        return reframe(chosen);
    return replace(chosen, first_bytes(rest_from(chosen->whole, chosen->whole.size - 2), 0),
                   text_bytes(PICK(chosen->making, trailers)));
}

static bool send_in_two(const chosen_request *chosen)
{
    size_t cut = (size_t)(chosen->whole.data - chosen->stream.data) + 1 +
                 host->random(chosen->making, chosen->whole.size - 1);
    cc_value *rest = host->new_bytes(rest_from(chosen->stream, cut));
    host->splice(array_at(chosen->mutant, "later"), 0, 0, rest);
    return replace(chosen, rest_from(chosen->stream, cut), LITERAL(""));
}

bool mutate_stream(cc_plan *making, cc_value *mutant, const cc_value *other UNUSED)
{
    static bool (*const changes[])(const chosen_request *) = {
        add_field,     add_field,      add_field,        add_field,     reframe,     reframe,
        reframe,       add_extension,  add_extension,    add_trailer,   add_trailer, change_method,
        change_target, repeat_request, add_next_request, change_version};
    chosen_request chosen = {making, mutant, .stream = {0}};
    if (!choose_request(&chosen))
        return false;
    /* Each piece waits for silence, so these are few. */
    return (one_in(making, 40) ? send_in_two : PICK(making, changes))(&chosen);
}

bool is_worth_the_wait(const void *prepared)
{
    enum { MOST_PIECES = 3, SHORT_STREAMS_FOR_ONE = 8 };
    const plan *made = prepared;
    /* A length that overflows shows only in such a stream. */
    bool overflows = made->traits & (TRAIT(HUGE_LENGTH) | TRAIT(HUGE_CHUNK));
    return made->piece_count <= MOST_PIECES &&
           (!made->stops_short || overflows ||
            (digest_with(EMPTY_DIGEST, made->stream) >> 32) % SHORT_STREAMS_FOR_ONE == 0);
}
