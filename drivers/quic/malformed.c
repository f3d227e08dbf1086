#include "malformed.h"

typedef enum flaw {
    NO_FLAW,
    CAPITAL,
    BAD_NAME,
    BAD_VALUE,
    BAD_PSEUDO_VALUE,
    OF_THE_CONNECTION,
    UNDEFINED_PSEUDO,
    LATE_PSEUDO,
    REPEATED_PSEUDO,
    MISSING_PSEUDO,
    BAD_METHOD,
    BAD_CONNECT,
    NO_AUTHORITY,
    BAD_LENGTH
} flaw;

#define RULE(place, words)                                                                         \
    {                                                                                              \
        .rfc = 9114, .section = (place), .level = "MUST", .harm = "takes invalid",                 \
        .restates = true, .does = "serve an HTTP/3 request " words                                 \
    }

static const cc_rule rules[] = {
    [CAPITAL] = RULE("4.2", "with a capital in a field name"),
    [BAD_NAME] = RULE("10.3", "with a field name that is no token"),
    [BAD_VALUE] = RULE("10.3", "with a control character in a field value"),
    [BAD_PSEUDO_VALUE] = RULE("10.3", "with a control character in a pseudo-header"),
    [OF_THE_CONNECTION] = RULE("4.2", "with a connection-specific field"),
    [UNDEFINED_PSEUDO] = RULE("4.3", "with an undefined pseudo-header"),
    [LATE_PSEUDO] = RULE("4.3", "with a pseudo-header after an ordinary field"),
    [REPEATED_PSEUDO] = RULE("4.3.1", "with a repeated :method, :scheme or :path"),
    [MISSING_PSEUDO] = RULE("4.3.1", "whose :method, :scheme or :path is missing or empty"),
    [BAD_METHOD] = RULE("4.1.2", "whose method is no token"),
    [BAD_CONNECT] = RULE("4.4", "for CONNECT with a :scheme or a :path"),
    [NO_AUTHORITY] = RULE("4.3.1", "whose authority is missing or empty"),
    [BAD_LENGTH] = RULE("4.1.2", "whose Content-Length is no number")};

enum { METHOD, SCHEME, PATH, AUTHORITY, PROTOCOL, HOST, NAMED_FIELDS };

static const char *const named_fields[] = {":method",    ":scheme",   ":path",
                                           ":authority", ":protocol", "host"};

typedef struct section {
    unsigned counts[NAMED_FIELDS];
    cc_bytes values[NAMED_FIELDS];
    bool past_pseudo_headers;
} section;

static size_t place_among(cc_bytes name, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && !same_bytes(name, text_bytes(names[i])))
        i++;
    return i;
}

static bool is_made_of(cc_bytes text, const char *allowed)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == 0 || !strchr(allowed, lower_case(text.data[i])))
            return false;
    return text.size > 0;
}

static bool is_token(cc_bytes text)
{
    return is_made_of(text, "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~");
}

static bool has_control(cc_bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] < ' ' && text.data[i] != '\t') || text.data[i] == 0x7f)
            return true;
    return false;
}

static flaw flaw_of_field(cc_bytes name, cc_bytes value)
{
    static const char *const hop_by_hop[] = {"connection", "keep-alive", "proxy-connection",
                                             "transfer-encoding", "upgrade"};
    if (!is_token(name))
        return BAD_NAME;
    if (span_until(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") < name.size)
        return CAPITAL;
    if (has_control(value))
        return BAD_VALUE;
    if (place_among(name, hop_by_hop, COUNT(hop_by_hop)) < COUNT(hop_by_hop))
        return OF_THE_CONNECTION;
    bool states_length = same_bytes(name, LITERAL("content-length"));
    return states_length && !is_made_of(value, "0123456789, \t") ? BAD_LENGTH : NO_FLAW;
}

static flaw take_line_of(section *seen, cc_bytes name, cc_bytes value)
{
    size_t place = place_among(name, named_fields, NAMED_FIELDS);
    if (place < NAMED_FIELDS) {
        seen->counts[place]++;
        seen->values[place] = value;
    }
    if (name.size == 0 || name.data[0] != ':') {
        seen->past_pseudo_headers = true;
        return flaw_of_field(name, value);
    }
    if (place == NAMED_FIELDS)
        return UNDEFINED_PSEUDO;
    if (seen->past_pseudo_headers)
        return LATE_PSEUDO;
    if (place <= PATH && seen->counts[place] > 1)
        return REPEATED_PSEUDO;
    return has_control(value) ? BAD_PSEUDO_VALUE : NO_FLAW;
}

static flaw flaw_of_whole(const section *seen)
{
    const cc_bytes *values = seen->values;
    if (seen->counts[PROTOCOL] > 0) /* an extension, with rules of its own */
        return NO_FLAW;
    if (same_bytes(values[METHOD], LITERAL("CONNECT")))
        return seen->counts[SCHEME] || seen->counts[PATH] ? BAD_CONNECT : NO_FLAW;
    bool is_http =
        same_bytes(values[SCHEME], LITERAL("https")) || same_bytes(values[SCHEME], LITERAL("http"));
    if (!values[METHOD].size || !values[SCHEME].size || !seen->counts[PATH] ||
        (is_http && !values[PATH].size))
        return MISSING_PSEUDO;
    if (!is_token(values[METHOD]))
        return BAD_METHOD;
    bool repeats = seen->counts[AUTHORITY] > 1 || seen->counts[HOST] > 1;
    return is_http && !repeats && !values[AUTHORITY].size && !values[HOST].size ? NO_AUTHORITY
                                                                                : NO_FLAW;
}

const cc_rule *rule_against_serving(cc_plan *preparing, const cc_value *headers)
{
    section seen = {0};
    flaw found = NO_FLAW;
    for (size_t i = 0; i < host->length(headers) && !found; i++) {
        const cc_value *pair = host->element(headers, i);
        found = take_line_of(&seen, host->bytes(preparing, host->element(pair, 0)),
                             host->bytes(preparing, host->element(pair, 1)));
    }
    found = found ? found : flaw_of_whole(&seen);
    return found ? &rules[found] : NULL;
}
