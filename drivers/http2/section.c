#include "section.h"

#include "../http-stream/oracle.h"
#include "hpack.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_USUAL_FIELDS = 2000 };

#define SEEN(pseudo) (1U << (pseudo))

nghttp2_hd_inflater *decoder_new(void)
{
    nghttp2_hd_inflater *made;
    if (nghttp2_hd_inflate_new(&made) != 0)
        abort();
    return made;
}

decoding decode_block(nghttp2_hd_inflater *decoder, cc_bytes block, writer *fields, size_t most)
{
    for (bool is_first = true; fields->size <= most; is_first = false) {
        nghttp2_nv line;
        int flags = 0;
        ssize_t used = nghttp2_hd_inflate_hd2(
            decoder, &line, &flags, block.size ? block.data : LITERAL("").data, block.size, true);
        if (used < 0)
            return !is_first && number_in(block, 0, 1) >> 5 == 1 ? LATE_SIZE_UPDATE : NOT_HPACK;
        block = rest_from(block, (size_t)used);
        if (!(flags & NGHTTP2_HD_INFLATE_EMIT)) {
            nghttp2_hd_inflate_end_headers(decoder);
            return DECODED;
        }
        put_block(fields, FIELD_WIDTH, (cc_bytes){line.name, line.namelen});
        put_block(fields, FIELD_WIDTH, (cc_bytes){line.value, line.valuelen});
    }
    return TOO_MANY_FIELDS;
}

bool take_decoded(reader *fields, field *out)
{
    out->name = take_block(fields, FIELD_WIDTH).rest;
    out->value = take_block(fields, FIELD_WIDTH).rest;
    return !fields->failed;
}

static bool is_named(field line, const char *name)
{
    return same_bytes(line.name, text_bytes(name));
}

static rule flaw_of_name(cc_bytes name)
{
    rule flaw = name.size ? NO_RULE : EMPTY_NAME;
    for (size_t i = 0; i < name.size; i++) {
        uint8_t octet = name.data[i];
        if (octet <= ' ' || octet > '~')
            flaw = more_telling(flaw, BAD_OCTET_IN_NAME);
        else if (isupper(octet))
            flaw = more_telling(flaw, UPPER_CASE_NAME);
        else if (octet == ':')
            flaw = more_telling(flaw, i ? COLON_IN_NAME : NO_RULE);
        else if (!is_token((cc_bytes){&octet, 1}))
            flaw = more_telling(flaw, NAME_NOT_A_TOKEN);
    }
    return flaw;
}

static rule flaw_of_value(cc_bytes value)
{
    rule flaw = without_spaces(value).size < value.size ? SPACE_AROUND_VALUE : NO_RULE;
    for (size_t i = 0; i < value.size; i++) {
        uint8_t octet = value.data[i];
        if (octet == 0 || octet == '\r' || octet == '\n')
            return LINE_BREAK_IN_VALUE;
        if (iscntrl(octet) && octet != '\t')
            flaw = more_telling(flaw, CONTROL_IN_VALUE);
    }
    return flaw;
}

static rule read_pseudo(section *out, field line, section_kind kind)
{
    static const char *const names[] = {":method", ":scheme", ":path", ":authority", ":status"};
    if (kind == TRAILERS)
        return PSEUDO_IN_TRAILERS;
    for (size_t i = 0; i < PSEUDO_FIELDS; i++) {
        if (!is_named(line, names[i]) || (i == STATUS) != (kind == RESPONSE_HEAD))
            continue;
        if (out->seen & SEEN(i))
            return REPEATED_PSEUDO;
        out->seen |= SEEN(i);
        out->pseudo[i] = line.value;
        return NO_RULE;
    }
    /* RFC 8441 lets a server define this one. */
    out->is_odd = true;
    if (kind != REQUEST_HEAD || !is_named(line, ":protocol"))
        return UNKNOWN_PSEUDO;
    out->has_protocol = true;
    return NO_RULE;
}

/* A value that is no number makes a request odd, but not malformed (RFC 9113 8.2.1). */
static void read_length(section *out, cc_bytes value)
{
    cc_bytes rest = value;
    uint64_t length = take_digits(&rest, 10);
    out->is_odd |= out->has_length || rest.size || !value.size || value.size > MOST_USUAL_DIGITS;
    out->has_bad_length |= rest.size || !value.size;
    if (rest.size || !value.size)
        return;
    out->lengths_differ |= out->has_length && length != out->length;
    out->has_length = true;
    out->length = length;
}

static bool is_plain_name(cc_bytes name)
{
    return name.size && is_made_of(name, ".-") && name.data[name.size - 1] != '.';
}

static rule read_regular(section *out, field line, section_kind kind)
{
    cc_bytes authority = out->pseudo[HOST_AND_PORT];
    if (is_named(line, "content-length") && kind != TRAILERS)
        read_length(out, line.value);
    else
        out->is_odd |=
            !is_made_up(line.name) || !line.value.size || !is_made_of(line.value, " -._/=,;");
    if (is_named(line, "transfer-encoding"))
        return TRANSFER_ENCODING;
    if (is_named(line, "connection") || is_named(line, "proxy-connection") ||
        is_named(line, "keep-alive") || is_named(line, "upgrade"))
        return CONNECTION_FIELD;
    /* An empty list, or "trailers" twice, holds no other value. */
    for (reader list = read_from(line.value); is_named(line, "te") && !list.failed;) {
        cc_bytes coding = take_element(&list);
        if (coding.size && !same_but_for_case(coding, LITERAL("trailers")))
            return OTHER_TE;
    }
    return is_named(line, "host") && is_plain_name(line.value) && is_plain_name(authority) &&
                   !same_but_for_case(line.value, authority)
               ? OTHER_HOST
               : NO_RULE;
}

/* Punctuation that a URI may not hold is left to the http driver. */
static rule flaw_of_path(cc_bytes path, cc_bytes method)
{
    if (!path.size)
        return EMPTY_PATH;
    for (size_t i = 0; i < path.size; i++)
        if (path.data[i] <= ' ')
            return INVALID_PATH;
    bool is_asterisk = same_bytes(path, LITERAL("*")) && same_bytes(method, LITERAL("OPTIONS"));
    return *path.data == '/' || is_asterisk ? NO_RULE : INVALID_PATH;
}

static rule flaw_of_request(section *head)
{
    cc_bytes method = head->pseudo[METHOD], scheme = head->pseudo[SCHEME];
    bool is_web =
        same_but_for_case(scheme, LITERAL("http")) || same_but_for_case(scheme, LITERAL("https"));
    head->is_odd |= !is_web || !same_bytes(head->pseudo[PATH], LITERAL("/")) ||
                    !same_bytes(head->pseudo[HOST_AND_PORT], LITERAL(AUTHORITY)) ||
                    (!same_bytes(method, LITERAL("GET")) && !same_bytes(method, LITERAL("POST")));
    if (same_bytes(method, LITERAL("CONNECT")) && !head->has_protocol)
        return head->seen == (SEEN(METHOD) | SEEN(HOST_AND_PORT)) ? NO_RULE : WRONG_CONNECT;
    if (~head->seen & (SEEN(METHOD) | SEEN(SCHEME) | SEEN(PATH)))
        return MISSING_PSEUDO;
    if (!is_token(method))
        return INVALID_METHOD;
    if (!scheme.size || !isalpha(*scheme.data) || !is_made_of(scheme, "+-."))
        return INVALID_SCHEME;
    if (!is_web)
        return NO_RULE;
    return more_telling(flaw_of_path(head->pseudo[PATH], method),
                        contains(head->pseudo[HOST_AND_PORT], LITERAL("@")) ? USERINFO : NO_RULE);
}

static rule flaw_of_response(section *head)
{
    cc_bytes digits = head->pseudo[STATUS];
    head->status = (int)take_digits(&digits, 10);
    if (!head->seen)
        return MISSING_PSEUDO;
    return digits.size || head->pseudo[STATUS].size != 3 || head->status == 101 ? INVALID_STATUS
                                                                                : NO_RULE;
}

section check_section(cc_bytes fields, section_kind kind)
{
    section out = {.is_odd = fields.size > MOST_USUAL_FIELDS};
    bool had_regular = false;
    field line;
    for (reader in = read_from(fields); take_decoded(&in, &line);) {
        bool is_pseudo = number_in(line.name, 0, 1) == ':';
        rule flaws[] = {flaw_of_name(line.name), flaw_of_value(line.value),
                        is_pseudo ? read_pseudo(&out, line, kind) : read_regular(&out, line, kind),
                        is_pseudo && had_regular ? LATE_PSEUDO : NO_RULE};
        for (size_t i = 0; i < COUNT(flaws); i++)
            out.flaw = more_telling(out.flaw, flaws[i]);
        had_regular |= !is_pseudo;
    }
    if (kind != TRAILERS)
        out.flaw = more_telling(out.flaw, kind == REQUEST_HEAD ? flaw_of_request(&out)
                                                               : flaw_of_response(&out));
    return out;
}
