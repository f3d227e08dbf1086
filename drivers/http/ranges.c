#include "ranges.h"

static bool take_word(reader *in, const char *word)
{
    bool found = same_but_for_case(first_bytes(in->rest, strlen(word)), text_bytes(word));
    take_bytes(in, found ? strlen(word) : 0);
    return found;
}

content_range content_range_read(cc_bytes value)
{
    reader in = read_from(value);
    content_range range = {.is_valid = take_word(&in, "bytes ")};
    range.is_unsatisfied = take_word(&in, "*");
    if (!range.is_unsatisfied) {
        range.first = take_decimal(&in);
        range.is_valid &= take_word(&in, "-");
        range.last = take_decimal(&in);
    }
    range.is_valid &= take_word(&in, "/");
    range.has_length = range.is_unsatisfied || !take_word(&in, "*");
    range.length = range.has_length ? take_decimal(&in) : UINT64_MAX;
    range.is_valid &=
        !in.failed && !in.rest.size &&
        (range.is_unsatisfied || (range.first <= range.last && range.last < range.length));
    return range;
}

cc_bytes boundary_of(cc_bytes content_type)
{
    reader in = read_from(content_type);
    if (!take_word(&in, "multipart/byteranges"))
        return (cc_bytes){0};
    while (in.rest.size && !take_word(&in, "boundary="))
        take_bytes(&in, 1);
    const char *ends = take_word(&in, "\"") ? "\"" : "; \t";
    return first_bytes(in.rest, span_until(in.rest, ends));
}

/* Moves on to just after the next delimiter, and gives what came before its line. */
static cc_bytes take_until_delimiter(range_parts *in)
{
    cc_bytes all = in->rest;
    for (size_t at = 0; at < all.size; at += span_until(rest_from(all, at), "\n") + 1) {
        cc_bytes line = rest_from(all, at);
        if (same_bytes(first_bytes(line, 2), LITERAL("--")) &&
            same_bytes(first_bytes(rest_from(line, 2), in->boundary.size), in->boundary)) {
            in->rest = rest_from(line, 2 + in->boundary.size);
            in->is_done = same_bytes(first_bytes(in->rest, 2), LITERAL("--"));
            return first_bytes(all, at < 2 ? 0 : at - (all.data[at - 2] == '\r' ? 2 : 1));
        }
    }
    in->is_done = in->is_unclosed = true;
    return all;
}

range_parts range_parts_of(const answer *given)
{
    cc_bytes head = answer_final_head(given);
    range_parts parts = {.rest = written(&given->content),
                         .boundary = boundary_of(field_value(head, "content-type")),
                         .stated = field_value(head, "content-range")};
    if (parts.boundary.size)
        take_until_delimiter(&parts);
    return parts;
}

bool take_range_part(range_parts *in, range_part *out)
{
    if (in->is_done)
        return false;
    if (!in->boundary.size) {
        *out = (range_part){in->stated, in->rest};
        in->is_done = true;
        return true;
    }
    /* The rest of the delimiter's line stands where a status line would. */
    out->stated = field_value(in->rest, "content-range");
    reader head = field_lines_of(in->rest);
    for (field_line field; take_field_line(&head, &field);)
        continue;
    in->rest = head.rest;
    out->content = take_until_delimiter(in);
    return true;
}
