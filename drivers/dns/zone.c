#include "zone.h"

#include <ctype.h>
#include <string.h>

static bool ends_word(uint8_t octet)
{
    static const bool separators[UINT8_MAX + 1] = {
        [' '] = true,  ['\t'] = true, ['\n'] = true, ['\v'] = true, ['\f'] = true,
        ['\r'] = true, [';'] = true,  ['('] = true,  [')'] = true};
    return separators[octet];
}

static void skip_to_item(zone_reader *reader)
{
    bool in_comment = false;
    for (; reader->at < reader->zone.size; reader->at++) {
        uint8_t octet = reader->zone.data[reader->at];
        in_comment = octet == ';' || (in_comment && octet != '\n');
        if (in_comment)
            continue;
        if (!ends_word(octet))
            return;
        if (octet == '(')
            reader->open_parentheses++;
        else if (octet == ')' && reader->open_parentheses > 0)
            reader->open_parentheses--;
        else if (octet == ')')
            reader->unbalanced = true;
        else if (octet == '\n' && reader->open_parentheses == 0)
            reader->type = (cc_bytes){0};
    }
    reader->unbalanced |= reader->open_parentheses > 0;
}

static cc_bytes read_word(zone_reader *reader)
{
    const uint8_t *start = reader->zone.data + reader->at, *at = start;
    const uint8_t *end = reader->zone.data + reader->zone.size;
    bool quoted = false;
    for (; at < end && (quoted || !ends_word(*at)); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\' && at + 1 < end)
            at++;
    }
    reader->unbalanced |= quoted;
    reader->at += (size_t)(at - start);
    return (cc_bytes){start, (size_t)(at - start)};
}

bool zone_next(zone_reader *reader, zone_item *item)
{
    skip_to_item(reader);
    if (reader->at == reader->zone.size)
        return false;
    bool opens_line = reader->at == 0 || reader->zone.data[reader->at - 1] == '\n';
    item->text = read_word(reader);
    uint8_t first = item->text.data[0];
    if (reader->type.size > 0)
        item->kind = ITEM_DATA;
    else if (opens_line && reader->open_parentheses == 0 && first != '$')
        item->kind = ITEM_OWNER;
    else if (isdigit(first) || word_is(item->text, "IN"))
        item->kind = ITEM_TTL_OR_CLASS;
    else {
        item->kind = ITEM_TYPE;
        reader->type = item->text;
    }
    item->type = reader->type;
    return true;
}

bool word_is_among(cc_bytes word, const char *const *words)
{
    while (*words && !word_is(word, *words))
        words++;
    return *words;
}

const char *zone_family(cc_bytes zone)
{
    static const char *const everyday[] = {"A",   "AAAA", "CNAME", "MX",      "NS",   "PTR",
                                           "SOA", "SRV",  "TXT",   "$ORIGIN", "$TTL", NULL};
    zone_reader reader = {.zone = zone};
    zone_item item;
    bool has_soa = false;
    while (zone_next(&reader, &item)) {
        if (item.kind != ITEM_TYPE)
            continue;
        if (!word_is_among(item.text, everyday))
            return "rare types";
        has_soa |= word_is(item.text, "SOA");
    }
    if (!has_soa)
        return "no SOA";
    return memchr(zone.data, '\\', zone.size) ? "escapes" : "";
}
