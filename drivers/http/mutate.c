#include "mutate.h"

#include "kit/mutating.h"

#include <stdlib.h>

#define DATE "Wed, 01 Jan 2020 00:00:00 GMT"

static const char *const fields[][2] = {
    {"Range", "bytes=0-1"},
    {"Range", "bytes=-2"},
    {"Range", "bytes=0-0,2-"},
    {"If-Range", DATE},
    {"If-Match", "*"},
    {"If-Match", "\"a\", W/\"b\""},
    {"If-None-Match", "*"},
    {"If-None-Match", "W/\"a\""},
    {"If-Modified-Since", DATE},
    {"If-Modified-Since", "Wednesday, 01-Jan-20 00:00:00 GMT"},
    {"If-Unmodified-Since", "Tue Dec 31 23:59:59 2019"},
    {"Accept", "text/*;q=0.5"},
    {"Accept-Encoding", "gzip, identity;q=0"},
    {"Connection", "close"},
    {"Connection", "keep-alive, TE"},
    {"Content-Length", "0"},
    {"Expect", "100-continue"},
    {"Host", "example.test:80"},
    {"Max-Forwards", "0"},
    {"TE", "trailers"},
    {"Upgrade", "other/1"},
};

static bool add_field(cc_plan *plan, cc_value *mutant, const cc_value *other UNUSED)
{
    if (!host->member(mutant, "target"))
        return false;
    const char *const *chosen = PICK(plan, fields);
    cc_value *pair = host->new_array();
    host->append(pair, host->new_text(chosen[0]));
    host->append(pair, host->new_text(chosen[1]));
    host->append(array_at(mutant, "headers"), pair);
    return true;
}

static bool replace_in_path(cc_plan *plan, cc_value *mutant,
                            cc_bytes (*choose)(cc_plan *plan, cc_bytes path, writer *replacement))
{
    cc_value *uri = editable(host->member(mutant, "uri")), *holder = uri ? uri : mutant;
    const char *key = uri ? "path" : "target";
    cc_bytes path = host->bytes(plan, host->member(holder, key));
    if (!path.size)
        return false;
    writer replacement = WRITER(64);
    cc_bytes part = choose(plan, path, &replacement);
    host->set(holder, key, with_part_replaced(plan, path, part, written(&replacement)));
    return true;
}

/* One of the path's own bytes, or any other beside it. */
static cc_bytes choose_escape(cc_plan *plan, cc_bytes path, writer *replacement)
{
    cc_bytes part = first_bytes(rest_from(path, host->random(plan, path.size)), one_in(plan, 2));
    uint8_t octet = part.size ? part.data[0] : (uint8_t)host->random(plan, 256);
    put_bytes(replacement, text_bytes(one_in(plan, 8) ? "%25" : "%"));
    put_hex(replacement, (cc_bytes){&octet, 1});
    return part;
}

static cc_bytes choose_segment(cc_plan *plan, cc_bytes path, writer *replacement)
{
    static const char *const segments[] = {"/",    "./",        "../",     "x/../",
                                           "%2e/", "x/%2e%2e/", "x%2f../", ";x/"};
    put_bytes(replacement, text_bytes(PICK(plan, segments)));
    return first_bytes(any_piece(plan, path, "/"), 0);
}

static bool escape_byte(cc_plan *plan, cc_value *mutant, const cc_value *other UNUSED)
{
    return replace_in_path(plan, mutant, choose_escape);
}

static bool add_segment(cc_plan *plan, cc_value *mutant, const cc_value *other UNUSED)
{
    return replace_in_path(plan, mutant, choose_segment);
}

static bool make_absolute(cc_plan *plan, cc_value *mutant, const cc_value *other UNUSED)
{
    static const char *const origins[] = {"http://example.test", "http://example.test:80",
                                          "https://other.test", "http://user@example.test",
                                          "http://[::1]"};
    cc_bytes target = host->bytes(plan, host->member(mutant, "target"));
    if (!target.size || target.data[0] != '/')
        return false;
    host->set(
        mutant, "target",
        with_part_replaced(plan, target, first_bytes(target, 0), text_bytes(PICK(plan, origins))));
    return true;
}

bool mutate_request(cc_plan *plan, cc_value *mutant, const cc_value *other)
{
    static mutation *const all[] = {add_field,   add_field,   add_field,
                                    escape_byte, add_segment, make_absolute};
    return PICK(plan, all)(plan, mutant, other);
}

/* What follows the first of these letters, in any case; NULL data if there are none. */
static cc_bytes after(cc_bytes text, const char *word)
{
    for (size_t size = strlen(word); text.size >= size; text = rest_from(text, 1))
        if (same_but_for_case(first_bytes(text, size), text_bytes(word)))
            return rest_from(text, size);
    return (cc_bytes){0};
}

/* The most that a lax reader could make of a line. The wire ends with a NUL, which stops strtoull.
 */
static uint64_t largest_number(cc_bytes text, int base)
{
    uint64_t largest = 0;
    const char *at = (const char *)text.data;
    for (const char *end = at + span_until(text, "\n"); at < end;) {
        char *past = NULL;
        uint64_t number = strchr(" \t\v\f\r", *at) ? 0 : strtoull(at, &past, base);
        largest = number > largest ? number : largest;
        at = past && past > at ? past : at + 1;
    }
    return largest;
}

static bool ends_its_chunks(cc_bytes body)
{
    for (;;) {
        size_t line = span_until(body, "\n");
        uint64_t size = largest_number(first_bytes(body, span_until(body, ";\n")), 16);
        if (!size || line == body.size || size > body.size)
            return !size && after(body, "\r\n\r\n").data;
        body = rest_from(body, line + 1 + size + 2);
    }
}

bool request_is_complete(const void *prepared)
{
    const request *sent = prepared;
    cc_bytes wire = rest_from(sent->wire, strspn((const char *)sent->wire.data, "\r\n"));
    cc_bytes body = after(wire, "\r\n\r\n"), head = first_bytes(wire, wire.size - body.size);
    if (sent->half_close || !body.data)
        return sent->half_close;
    for (cc_bytes value = head; (value = after(value, "length")).data;)
        if (largest_number(rest_from(value, span_until(value, ":\n")), 10) > body.size)
            return false;
    return !after(head, "chunked").data || ends_its_chunks(body);
}
