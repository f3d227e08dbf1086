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

static void skip_to_item(zone_reader *scan)
{
    bool in_comment = false;
    for (; scan->at < scan->zone.size; scan->at++) {
        uint8_t octet = scan->zone.data[scan->at];
        in_comment = octet == ';' || (in_comment && octet != '\n');
        if (in_comment)
            continue;
        if (!ends_word(octet))
            return;
        if (octet == '(')
            scan->open_parentheses++;
        else if (octet == ')' && scan->open_parentheses > 0)
            scan->open_parentheses--;
        else if (octet == ')')
            scan->unbalanced = true;
        else if (octet == '\n' && scan->open_parentheses == 0)
            scan->type = (cc_bytes){0};
    }
    scan->unbalanced |= scan->open_parentheses > 0;
}

static cc_bytes read_word(zone_reader *scan)
{
    const uint8_t *start = scan->zone.data + scan->at, *at = start;
    const uint8_t *end = scan->zone.data + scan->zone.size;
    bool quoted = false;
    for (; at < end && (quoted || !ends_word(*at)); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\' && at + 1 < end)
            at++;
    }
    scan->unbalanced |= quoted;
    scan->at += (size_t)(at - start);
    return (cc_bytes){start, (size_t)(at - start)};
}

bool zone_next(zone_reader *scan, zone_item *item)
{
    skip_to_item(scan);
    if (scan->at == scan->zone.size)
        return false;
    bool opens_line = scan->at == 0 || scan->zone.data[scan->at - 1] == '\n';
    item->text = read_word(scan);
    uint8_t first = item->text.data[0];
    if (scan->type.size > 0)
        item->kind = ITEM_DATA;
    else if (opens_line && scan->open_parentheses == 0 && first != '$')
        item->kind = ITEM_OWNER;
    else if (isdigit(first) || word_is(item->text, "IN"))
        item->kind = ITEM_TTL_OR_CLASS;
    else {
        item->kind = ITEM_TYPE;
        scan->type = item->text;
    }
    item->type = scan->type;
    return true;
}

bool word_is_among(cc_bytes word, const char *const *words)
{
    uint8_t initial = word.size ? lower_case(word.data[0]) : 0;
    while (*words && !(lower_case((uint8_t) * *words) == initial && word_is(word, *words)))
        words++;
    return *words;
}

zone_traits zone_traits_of(cc_bytes zone)
{
    static const char *const everyday[] = {"A",   "AAAA", "CNAME", "MX",      "NS",   "PTR",
                                           "SOA", "SRV",  "TXT",   "$ORIGIN", "$TTL", NULL};
    zone_reader scan = {.zone = zone};
    zone_item item;
    zone_traits found = {0};
    while (zone_next(&scan, &item)) {
        found.has_generic_data |= word_is(item.text, "\\#");
        if (item.kind != ITEM_TYPE)
            continue;
        found.reaches_out |= word_is(item.text, "$INCLUDE") || word_is(item.text, "$GENERATE");
        found.has_soa |= word_is(item.text, "SOA");
        found.has_signatures |= word_is(item.text, "RRSIG");
        found.has_nsec3 |= word_is(item.text, "NSEC3");
        if (!word_is_among(item.text, everyday))
            found.family = "rare types";
    }
    if (!found.family && !found.has_soa)
        found.family = "no SOA";
    if (!found.family)
        found.family = memchr(zone.data, '\\', zone.size) ? "escapes" : "";
    return found;
}
