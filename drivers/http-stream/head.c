#include "head.h"

#include <ctype.h>

enum { MOST_USUAL_FIELDS = 20, MOST_USUAL_ELEMENTS = 3 };

bool is_made_up(cc_bytes field_name)
{
    return same_but_for_case(first_bytes(field_name, 2), LITERAL("x-")) &&
           is_made_of(field_name, "-") && field_name.size < MOST_USUAL_LINE &&
           !contains_but_for_case(field_name, LITERAL("forwarded"));
}

static cc_bytes without_leading_zeros(cc_bytes digits)
{
    while (digits.size > 1 && *digits.data == '0')
        digits = rest_from(digits, 1);
    return digits;
}

static void read_length(head *out, cc_bytes value)
{
    for (reader list = read_from(value); !list.failed; out->has_length = true) {
        cc_bytes element = take_element(&list), rest = element;
        out->length_traits |= out->has_length ? TRAIT(LENGTH_LIST) : 0;
        out->length_traits |= element.size > MOST_USUAL_DIGITS ? TRAIT(UNUSUAL) : 0;
        take_digits(&rest, 10);
        if (rest.size)
            out->length_traits |= TRAIT(BAD_LENGTH);
        else if (element.size && out->lengths++ == 0)
            out->length = without_leading_zeros(element);
        else if (element.size && !same_bytes(out->length, without_leading_zeros(element)))
            out->length_traits |= TRAIT(LENGTHS_DIFFER);
    }
}

static void read_codings(head *out, cc_bytes value)
{
    /* A list over several lines is valid, but the RFC lets a server refuse what it does not know.
     */
    out->coding_traits |= out->has_coding ? TRAIT(UNUSUAL) : 0;
    out->has_coding = true;
    size_t elements = 0;
    for (reader list = read_from(value); !list.failed;) {
        cc_bytes element = take_element(&list);
        out->coding_traits |= ++elements > MOST_USUAL_ELEMENTS ? TRAIT(UNUSUAL) : 0;
        if (!element.size) {
            out->coding_traits |= TRAIT(EMPTY_CODING_ELEMENT);
            continue;
        }
        /* Readers part ways on whether a quote that is never closed hides the commas after it. */
        const uint8_t *comma = memrchr(element.data, ',', element.size);
        cc_bytes last = without_spaces(
            rest_from(element, comma ? (size_t)(comma + 1 - element.data) : element.size));
        if (same_but_for_case(last, LITERAL("chunked"))) {
            out->coding_traits |= TRAIT(OTHER_CODING);
            element = last;
        }
        size_t name = span_until(element, ";");
        bool chunked =
            same_but_for_case(without_spaces(first_bytes(element, name)), LITERAL("chunked"));
        if (!chunked)
            out->coding_traits |= TRAIT(OTHER_CODING);
        else if (out->coding_traits & TRAIT(CHUNKED))
            out->coding_traits |= TRAIT(CHUNKED_TWICE);
        else
            out->coding_traits |= TRAIT(CHUNKED);
        out->coding_traits |= chunked && name < element.size ? TRAIT(CHUNKED_PARAMETER) : 0;
        out->ends_in_chunked = chunked;
        out->codings++;
    }
}

static void read_options(head *out, cc_bytes value)
{
    bool closes = false, is_valid = true;
    for (reader list = read_from(value); !list.failed;) {
        cc_bytes option = take_element(&list);
        is_valid &= !option.size || is_token(option);
        if (same_but_for_case(option, LITERAL("close")))
            closes = true;
        else if (same_but_for_case(option, LITERAL("keep-alive")))
            out->keeps_alive = true;
        else
            out->traits |= TRAIT(UNUSUAL);
        if (is_made_up(option))
            out->hop_name = option;
    }
    if (closes)
        out->traits |= TRAIT(is_valid ? CLOSE_OPTION : CLOSE_AMONG_NON_TOKENS);
}

static void read_field(head *out, field line)
{
    if (same_but_for_case(line.name, LITERAL("host"))) {
        out->hosts++;
        out->host = line.value;
    } else if (same_but_for_case(line.name, LITERAL("content-length"))) {
        read_length(out, line.value);
    } else if (same_but_for_case(line.name, LITERAL("transfer-encoding"))) {
        read_codings(out, line.value);
    } else if (same_but_for_case(line.name, LITERAL("connection"))) {
        read_options(out, line.value);
    } else if (same_but_for_case(line.name, LITERAL("upgrade"))) {
        out->traits |= TRAIT(UPGRADE);
    } else if (same_but_for_case(line.name, LITERAL("expect"))) {
        out->traits |= TRAIT(EXPECTATION);
    } else if (!is_made_up(line.name) || !is_made_of(line.value, " -._/=,;")) {
        out->traits |= TRAIT(UNUSUAL);
    }
}

head take_head(reader *in, line_rule rule)
{
    head out = {0};
    const uint8_t *from = in->rest.data;
    field line;
    for (size_t count = 1; take_field(in, rule, &out.traits, &line); count++) {
        read_field(&out, line);
        if (count > MOST_USUAL_FIELDS || in->rest.data - from > MOST_USUAL_LINE)
            out.traits |= TRAIT(UNUSUAL);
        from = in->rest.data;
    }
    if (out.has_length && !out.lengths)
        out.length_traits |= TRAIT(BAD_LENGTH);
    if (out.has_coding && !out.ends_in_chunked)
        out.coding_traits |= TRAIT(out.codings ? CHUNKED_NOT_LAST : NO_CODING);
    return out;
}

static bool has_whole_escapes(cc_bytes name)
{
    while ((name = rest_from(name, span_until(name, "%"))).size) {
        if (name.size < 3 || !isxdigit(name.data[1]) || !isxdigit(name.data[2]))
            return false;
        name = rest_from(name, 3);
    }
    return true;
}

/* What stands between an IP literal's brackets is the http driver's to test. */
trait_set host_traits(cc_bytes value)
{
    bool literal = value.size && *value.data == '[';
    size_t size = literal ? span_until(value, "]") + 1 : span_until(value, ":");
    cc_bytes name = first_bytes(value, size), port = rest_from(value, size + 1);
    take_digits(&port, 10);
    bool valid = size <= value.size && !port.size &&
                 (size == value.size || value.data[size] == ':') &&
                 (literal || (is_made_of(name, "-._~%!$&'()*+,;=") && has_whole_escapes(name)));
    if (!valid)
        return TRAIT(BAD_HOST);
    return same_bytes(value, LITERAL("example.test")) ? 0 : TRAIT(UNUSUAL);
}
