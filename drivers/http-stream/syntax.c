#include "syntax.h"

#include <ctype.h>
#include <string.h>

static bool is_among(uint8_t octet, const char *marks)
{
    return isalnum(octet) || (octet && strchr(marks, octet));
}

size_t token_size(cc_bytes text)
{
    size_t size = 0;
    while (size < text.size && is_among(text.data[size], "-!#$%&'*+.^_`|~"))
        size++;
    return size;
}

bool is_token(cc_bytes text)
{
    return text.size && token_size(text) == text.size;
}

bool is_made_of(cc_bytes text, const char *marks)
{
    for (size_t i = 0; i < text.size; i++)
        if (!is_among(text.data[i], marks))
            return false;
    return true;
}

static bool stands_for_space(uint8_t octet)
{
    return octet == ' ' || octet == '\t' || octet == '\r' || octet == '\n' || octet == 0;
}

cc_bytes without_spaces(cc_bytes value)
{
    while (value.size && stands_for_space(value.data[0]))
        value = rest_from(value, 1);
    while (value.size && stands_for_space(value.data[value.size - 1]))
        value.size--;
    return value;
}

cc_bytes take_element(reader *list)
{
    size_t size = 0;
    for (bool quoted = false; size < list->rest.size; size++) {
        uint8_t octet = list->rest.data[size];
        if (octet == ',' && !quoted)
            break;
        size += quoted && octet == '\\' && size + 1 < list->rest.size;
        quoted ^= octet == '"';
    }
    cc_bytes element = take_bytes(list, size);
    take_bytes(list, 1);
    return without_spaces(element);
}

cc_bytes take_head_line(reader *in, line_rule rule, trait_set *traits)
{
    cc_bytes rest = in->rest, line;
    for (bool ended = false; !ended;) {
        const uint8_t *from = in->rest.data;
        cc_bytes part = take_line(in);
        if (in->failed)
            return part;
        bool bare = (size_t)(in->rest.data - from) == part.size + 1;
        *traits |= bare ? TRAIT(BARE_LF) : 0;
        line = first_bytes(rest, (size_t)(from - rest.data) + part.size);
        ended = !bare || rule != LF_IS_SPACE;
    }
    *traits |= contains(line, LITERAL("\r")) ? TRAIT(BARE_CR) : 0;
    while (rule == CRS_AND_LF_END_LINE && line.size && line.data[line.size - 1] == '\r')
        line.size--;
    return line;
}

static bool begins_with_space(cc_bytes line)
{
    return line.size && (line.data[0] == ' ' || line.data[0] == '\t' || line.data[0] == '\r');
}

/* A line with the lines that are folded onto it. */
static cc_bytes take_folded_line(reader *in, line_rule rule, trait_set *traits)
{
    cc_bytes line = take_head_line(in, rule, traits);
    while (line.size && begins_with_space(in->rest)) {
        reader ahead = *in;
        cc_bytes more = take_head_line(&ahead, rule, traits);
        if (!more.size)
            break;
        *traits |= TRAIT(FOLD);
        line.size = (size_t)(more.data - line.data) + more.size;
        *in = ahead;
    }
    return line;
}

static trait flaw_of(cc_bytes line)
{
    size_t colon = span_until(line, ":"), token = token_size(line);
    if (begins_with_space(line))
        return SPACE_BEFORE_FIELDS;
    if (colon == line.size)
        return LINE_WITHOUT_COLON;
    cc_bytes gap = rest_from(first_bytes(line, colon), token);
    bool only_spaces = !without_spaces(gap).size && span_until(gap, "\n") == gap.size &&
                       !contains(gap, LITERAL("\0"));
    return token && only_spaces ? SPACE_BEFORE_COLON : BAD_FIELD_NAME;
}

bool take_field(reader *in, line_rule rule, trait_set *traits, field *out)
{
    for (cc_bytes line; (line = take_folded_line(in, rule, traits)).size;) {
        size_t name = token_size(line);
        if (name == 0 || name == line.size || line.data[name] != ':') {
            *traits |= TRAIT(flaw_of(line));
            continue;
        }
        *traits |= contains(line, LITERAL("\0")) ? TRAIT(NUL_IN_VALUE) : 0;
        *out = (field){first_bytes(line, name), without_spaces(rest_from(line, name + 1))};
        size_t start = (size_t)(out->value.data - line.data);
        if (contains(first_bytes(line, start), LITERAL("\t")) ||
            contains(rest_from(line, start + out->value.size), LITERAL("\t")))
            *traits |= TRAIT(TAB_BESIDE_VALUE);
        return true;
    }
    return false;
}
