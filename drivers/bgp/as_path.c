#include "as_path.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEGMENT_HOPS = 255 };

static const struct {
    const char *opening, *separator, *closing;
} notation[] = {
    [AS_SET] = {"{", ",", "}"},
    [AS_SEQUENCE] = {"", " ", ""},
    [AS_CONFED_SEQUENCE] = {"(", " ", ")"},
    [AS_CONFED_SET] = {"[", ",", "]"},
};

static uint8_t type_opened_by(char bracket)
{
    for (int type = AS_SET; type <= AS_CONFED_SET; type++)
        if (notation[type].opening[0] == bracket)
            return (uint8_t)type;
    return 0;
}

const char *parse_as_path(const char *text, as_path *path)
{
    hop next = {.segment_type = AS_SEQUENCE, .starts_segment = true};
    path->count = 0;
    while (*(text += strspn(text, " ,"))) {
        if (isdigit((unsigned char)*text)) {
            char *end;
            unsigned long long number = strtoull(text, &end, 10);
            if (number > UINT32_MAX)
                return "an AS number is above 4294967295";
            if (path->count == MAX_PATH_HOPS)
                return "the path has more than 2048 AS numbers";
            next.as = (uint32_t)number;
            path->hops[path->count++] = next;
            next.starts_segment = false;
            text = end;
        } else if (next.segment_type == AS_SEQUENCE && type_opened_by(*text)) {
            next = (hop){.segment_type = type_opened_by(*text++), .starts_segment = true};
        } else if (*text++ != notation[next.segment_type].closing[0]) {
            return "must be AS numbers, alone or within (), [] or {}, which do not nest";
        } else if (next.starts_segment) {
            return "a segment is empty; write such a path as an attribute";
        } else {
            next = (hop){.segment_type = AS_SEQUENCE, .starts_segment = true};
        }
    }
    return next.segment_type == AS_SEQUENCE ? NULL : "a bracket is not closed";
}

static size_t segment_size(const as_path *path, size_t first)
{
    size_t end = first + 1;
    while (end < path->count && !path->hops[end].starts_segment)
        end++;
    return end - first;
}

void put_as_path(writer *out, const as_path *path, size_t as_width)
{
    for (size_t at = 0; at < path->count;) {
        size_t count = segment_size(path, at);
        if (count > MAX_SEGMENT_HOPS) {
            out->overflowed |= path->hops[at].segment_type != AS_SEQUENCE;
            count = MAX_SEGMENT_HOPS;
        }
        put_number(out, 1, path->hops[at].segment_type);
        put_number(out, 1, (uint32_t)count);
        for (; count > 0; count--) {
            uint32_t as = path->hops[at++].as;
            put_number(out, as_width, as_width == 2 && as > UINT16_MAX ? AS_TRANS : as);
        }
    }
}

bool read_as_path(cc_bytes value, size_t as_width, as_path *path)
{
    reader in = read_from(value);
    path->count = 0;
    while (in.rest.size > 0) {
        uint32_t type = take_number(&in, 1), count = take_number(&in, 1);
        if (type < AS_SET || type > AS_CONFED_SET || count == 0)
            return false;
        for (uint32_t i = 0; i < count; i++) {
            hop next = {take_number(&in, as_width), (uint8_t)type, i == 0};
            if (path->count < MAX_PATH_HOPS)
                path->hops[path->count++] = next;
        }
    }
    return !in.failed;
}

bool path_has_number(const as_path *path, uint32_t as)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->hops[i].as == as)
            return true;
    return false;
}

bool path_has_segment(const as_path *path, uint8_t type)
{
    for (size_t i = 0; i < path->count; i++)
        if (path->hops[i].segment_type == type)
            return true;
    return false;
}

bool path_has_confederation(const as_path *path)
{
    return path_has_segment(path, AS_CONFED_SEQUENCE) || path_has_segment(path, AS_CONFED_SET);
}

static int compare_hops(const void *one, const void *other)
{
    uint32_t left = ((const hop *)one)->as, right = ((const hop *)other)->as;
    return (left > right) - (left < right);
}

char *normal_path_text(as_path *path)
{
    char *text = calloc(path->count + 1, sizeof " (4294967295)"), *end = text;
    if (!text)
        abort();
    for (size_t first = 0, count; first < path->count; first += count) {
        hop *segment = path->hops + first;
        uint8_t type = segment->segment_type;
        bool is_set = type == AS_SET || type == AS_CONFED_SET;
        count = segment_size(path, first);
        if (is_set)
            qsort(segment, count, sizeof *segment, compare_hops);
        end += sprintf(end, "%s%s%u", first ? " " : "", notation[type].opening, segment->as);
        for (size_t i = 1; i < count; i++)
            if (!is_set || segment[i].as != segment[i - 1].as)
                end += sprintf(end, "%s%u", notation[type].separator, segment[i].as);
        end = stpcpy(end, notation[type].closing);
    }
    return text;
}
