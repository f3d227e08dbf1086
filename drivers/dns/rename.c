#include "rename.h"

#include "dns.h"
#include "zone.h"

#include <ctype.h>
#include <string.h>

/* Private labels start with one of these, which few real ones do. 7 x 26 x 26 is over 4096. */
static const char PRIVATE_INITIALS[] = "jkqvxyz";
/* Servers may have rules of their own for names under these. */
static const char *const SPECIAL_USE[] = {"arpa", "invalid", "local", "localhost", "onion", NULL};
static const char *const WITH_NAMES_AS_DATA[] = {"CNAME", "DNAME", "MX",      "NS", "PTR",
                                                 "SOA",   "SRV",   "$ORIGIN", NULL};

typedef struct {
    cc_bytes tail;  /* of the origin, from its pivot on */
    cc_bytes label; /* the pivot */
    zone_names names;
} survey;

static bool is_private_initial(uint8_t octet)
{
    return octet && strchr(PRIVATE_INITIALS, tolower(octet));
}

/* The end of an absolute name, from its pivot on; empty if it has none. */
static cc_bytes tail_of(survey *found, cc_bytes name)
{
    size_t start = name.size, length = 0;
    while (start > 0 && length < RENAMED_LETTERS) {
        size_t dot = --start;
        while (start > 0 && name.data[start - 1] != '.')
            start--;
        length = dot - start;
    }
    /* An escape could hide a letter of the pivot, or the dot before it. */
    size_t checked = start >= 2 ? start - 2 : 0;
    found->names.unsafe |= memchr(name.data + checked, '\\', name.size - checked) != NULL;
    return length < RENAMED_LETTERS ? (cc_bytes){0} : rest_from(name, start);
}

static void note_labels(survey *found, cc_bytes name)
{
    for (size_t at = 0; at < name.size; at++)
        found->names.looks_private |=
            name.data[at] == '\\' ||
            ((at == 0 || name.data[at - 1] == '.') && is_private_initial(name.data[at]));
}

static bool is_under_pivot(survey *found, cc_bytes name)
{
    cc_bytes tail = tail_of(found, name);
    if (same_but_for_case(tail, found->tail))
        return true;
    /* It might lie in another case's zone. */
    found->names.unsafe |= tail.size > 0 && is_private_initial(tail.data[0]);
    return false;
}

/* A name with no pivot, such as the root, can be completed by labels that stand elsewhere. */
static void note_short_name(survey *found, const zone_item *item)
{
    found->names.unsafe |= word_is(item->type, "$ORIGIN");
    if (word_is(item->type, "DNAME")) {
        found->names.lifts_labels = true;
        found->names.unsafe |= contains_but_for_case(found->tail, item->text);
    }
}

/* No server looks into the data of a type for private use. */
static bool is_private_type(cc_bytes type)
{
    return type.size == strlen("TYPE65280") && word_is(first_bytes(type, 7), "TYPE652");
}

static bool item_is_renamed(survey *found, const zone_item *item)
{
    cc_bytes text = item->text;
    /* These bring in names, or hashes of names, that the text does not show. */
    found->names.unsafe |= (word_is(text, "\\#") && !is_private_type(item->type)) ||
                           word_is(text, "$INCLUDE") || word_is(text, "$GENERATE") ||
                           word_is(text, "NSEC3");
    note_labels(found, text);
    bool is_name = item->kind == ITEM_OWNER ||
                   (item->kind == ITEM_DATA && word_is_among(item->type, WITH_NAMES_AS_DATA));
    if (!is_name || text.data[text.size - 1] != '.') {
        found->names.unsafe |= contains_but_for_case(text, found->label) ||
                               (is_name && memchr(text.data, '"', text.size));
        return false;
    }
    /* A server that takes an empty label may run the rest together, past mapping back. */
    found->names.unsafe |=
        memmem(text.data, text.size, "..", 2) || (text.size > 1 && *text.data == '.');
    if (tail_of(found, text).size == 0)
        note_short_name(found, item);
    return is_under_pivot(found, text);
}

static bool query_is_renamed(survey *found, const query *asked)
{
    if (!asked->name) {
        found->names.unsafe = true;
        return false;
    }
    /* Only the question is renamed. */
    cc_bytes behind = rest_from(asked->message, HEADER_SIZE + asked->name_size);
    found->names.unsafe |= contains_but_for_case(behind, found->label);
    note_labels(found, asked->says.name);
    return is_under_pivot(found, asked->says.name);
}

static survey survey_origin(cc_bytes origin)
{
    /* Servers spell escapes each in its own way, so a log line might not name the zone. */
    survey found = {.names.unsafe = memchr(origin.data, '\\', origin.size) != NULL};
    found.label = found.tail = tail_of(&found, origin);
    found.label.size = 0;
    while (found.label.size < found.tail.size && isalpha(found.tail.data[found.label.size]))
        found.label.size++;
    found.names.unsafe |= found.label.size < RENAMED_LETTERS ||
                          found.tail.data[found.label.size] != '.' ||
                          word_is_among(found.label, SPECIAL_USE);
    return found;
}

static renaming choose_label(cc_bytes written, unsigned number)
{
    enum { LETTERS = 26 };
    renaming chosen = {.size = written.size};
    memcpy(chosen.written, written.data, written.size);
    name_lower(chosen.written, chosen.size);
    memcpy(chosen.renamed, chosen.written, chosen.size);
    chosen.renamed[0] = (uint8_t)PRIVATE_INITIALS[number / (LETTERS * LETTERS)];
    chosen.renamed[1] = (uint8_t)('a' + number / LETTERS % LETTERS);
    chosen.renamed[2] = (uint8_t)('a' + number % LETTERS);
    return chosen;
}

static uint8_t *copy_of(cc_plan *plan, cc_bytes bytes)
{
    return memcpy(host->allocate(plan, bytes.size + 1), bytes.data, bytes.size);
}

static void replace_letters(uint8_t *label, const uint8_t *letters)
{
    for (size_t i = 0; i < RENAMED_LETTERS; i++)
        label[i] = isupper(label[i]) ? (uint8_t)toupper(letters[i]) : letters[i];
}

/* Text and wire agree on how far from a name's end its pivot starts. */
static void overwrite(uint8_t *name_end, const survey *found, const renaming *chosen)
{
    replace_letters(name_end - found->tail.size, chosen->renamed);
}

zone_names zone_names_of(const zone_setup *setup, bool *marks)
{
    survey found = survey_origin(setup->origin);
    zone_reader scan = {.zone = setup->zone};
    zone_item item;
    while (!found.names.unsafe && zone_next(&scan, &item))
        marks[scan.at - 1] = item_is_renamed(&found, &item);
    found.names.unsafe |= scan.unbalanced;
    found.names.ends_renamed = marks;
    return found.names;
}

static bool is_safe(survey *found, const query *queries, size_t query_count, bool *renamed)
{
    for (size_t i = 0; i < query_count && !found->names.unsafe; i++)
        renamed[i] = query_is_renamed(found, &queries[i]);
    return !found->names.unsafe && !(found->names.lifts_labels && found->names.looks_private);
}

/* Mapping back would also change a label that the case already has. */
static bool is_taken(cc_bytes label, const zone_setup *setup, const query *queries, size_t count)
{
    bool taken =
        contains_but_for_case(setup->origin, label) || contains_but_for_case(setup->zone, label);
    for (size_t i = 0; i < count && !taken; i++)
        taken = contains_but_for_case(rest_from(queries[i].message, HEADER_SIZE), label);
    return taken;
}

renaming rename_case(cc_plan *plan, zone_setup *setup, zone_names names, query *queries,
                     size_t query_count)
{
    survey found = survey_origin(setup->origin);
    if (found.label.size == 0 || names.unsafe)
        return (renaming){0};
    found.names = names;
    bool *queries_renamed = host->allocate(plan, query_count);
    unsigned number =
        is_safe(&found, queries, query_count, queries_renamed) ? host->rewrite_number(plan) : 0;
    if (number == 0)
        return (renaming){0};
    renaming chosen = choose_label(found.label, number);
    if (is_taken((cc_bytes){chosen.renamed, chosen.size}, setup, queries, query_count))
        return (renaming){0};

    uint8_t *origin = copy_of(plan, setup->origin), *zone = copy_of(plan, setup->zone);
    overwrite(origin + setup->origin.size, &found, &chosen);
    const bool *marks = names.ends_renamed, *end = marks + setup->zone.size;
    for (const bool *at = marks; (at = memchr(at, true, (size_t)(end - at))); at++)
        overwrite(zone + (at - marks) + 1, &found, &chosen);
    for (size_t i = 0; i < query_count; i++)
        if (queries_renamed[i])
            overwrite(queries[i].name + queries[i].name_size, &found, &chosen);
    setup->origin.data = origin;
    setup->zone.data = zone;
    return chosen;
}

void rename_back(const renaming *used, uint8_t *name)
{
    for (uint8_t *label = name; *label; label += *label + 1)
        if (same_but_for_case((cc_bytes){label + 1, *label}, (cc_bytes){used->renamed, used->size}))
            replace_letters(label + 1, used->written);
}
