#include "case/bytes_notation.h"

enum { SHORTEST_RUN = 24, LONGEST_PATTERN = 64 };

static bool is_text(char c)
{
    return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
}

static void add_literal(json_t *pieces, const char *data, size_t size)
{
    for (size_t start = 0, end = 0; start < size; start = end) {
        bool text = is_text(data[start]);
        buffer digits = {0};
        for (; end < size && is_text(data[end]) == text; end++)
            if (!text)
                buffer_format(&digits, "%02x", (unsigned char)data[end]);
        json_array_append_new(pieces, text ? json_stringn(data + start, end - start)
                                           : json_pack("{ss}", "hex", digits.data));
        buffer_free(&digits);
    }
}

static json_t *as_one_value(json_t *pieces)
{
    if (json_array_size(pieces) > 1)
        return pieces;
    json_t *only =
        json_array_size(pieces) ? json_incref(json_array_get(pieces, 0)) : json_string("");
    json_decref(pieces);
    return only;
}

/* How often the shortest pattern that makes a long run repeats at the start; 0 if none does. */
static size_t repeats_at(const char *data, size_t size, size_t *period)
{
    for (*period = 1; *period <= LONGEST_PATTERN; ++*period) {
        size_t end = *period;
        while (end < size && data[end] == data[end - *period])
            end++;
        if (end >= 3 * *period && end - end % *period >= SHORTEST_RUN)
            return end / *period;
    }
    return 0;
}

json_t *bytes_notation(const char *data, size_t size)
{
    json_t *pieces = json_array();
    size_t written = 0;
    for (size_t at = 0, period; at < size;) {
        size_t count = repeats_at(data + at, size - at, &period);
        if (!count) {
            at++;
            continue;
        }
        json_t *pattern = json_array();
        add_literal(pieces, data + written, at - written);
        add_literal(pattern, data + at, period);
        json_array_append_new(pieces, json_pack("{so sI}", "repeat", as_one_value(pattern), "count",
                                                (json_int_t)count));
        written = at += count * period;
    }
    add_literal(pieces, data + written, size - written);
    return as_one_value(pieces);
}
