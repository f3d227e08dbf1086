#include "query_records.h"

#include "zone.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORD = 256 };

static const char BAD_TYPE[] = "must be a mnemonic such as AAAA, or a number up to 65535";
static const char BAD_CLASS[] = "must be a mnemonic such as CH, or a number up to 65535";

bool reject(const source *from, const char *key, const char *reason)
{
    char element[MAX_WORD] = "", path[2 * MAX_WORD];
    if (from->list)
        snprintf(element, sizeof element, ".%s[%zu]", from->list, from->index);
    snprintf(path, sizeof path, "queries[%zu]%s%s%s", from->query_index, element, *key ? "." : "",
             key);
    host->reject(from->plan, path, "%s", reason);
    return false;
}

static int type_named(const char *name)
{
    return (int)ldns_get_rr_type_by_name(name);
}

static int class_named(const char *name)
{
    return (int)ldns_get_rr_class_by_name(name);
}

/* Returns -1 for anything but digits, and for a number above `most`. */
static int64_t read_number(const char *text, int64_t most)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && number <= most ? number : -1;
}

/* A mnemonic, or RFC 3597's prefix and number. Returns -1 for anything else. */
static int64_t code_named(const char *text, const char *prefix, int (*named)(const char *))
{
    if (strncasecmp(text, prefix, strlen(prefix)) == 0)
        return read_number(text + strlen(prefix), UINT16_MAX);
    int code = strcmp(text, "*") == 0 ? named("ANY") : named(text);
    return code > 0 ? code : -1;
}

static int64_t read_code(const cc_value *value, const char *prefix, int (*named)(const char *))
{
    return host->kind(value) == CC_INTEGER ? host->integer(value, -1)
                                           : code_named(host->text(value, ""), prefix, named);
}

bool put_question(writer *out, const source *from)
{
    const cc_value *given = from->given, *class_value = host->member(given, "class");
    wire_name name;
    const char *wrong = name_parse(host->bytes(from->plan, host->member(given, "name")), &name);
    if (wrong)
        return reject(from, "name", wrong);
    int64_t type = read_code(host->member(given, "type"), "TYPE", type_named);
    if (type < 0)
        return reject(from, "type", BAD_TYPE);
    int64_t class = class_value ? read_code(class_value, "CLASS", class_named) : LDNS_RR_CLASS_IN;
    if (class < 0)
        return reject(from, "class", BAD_CLASS);
    put_bytes(out, name_bytes(&name));
    put_number(out, 2, (uint64_t)type);
    put_number(out, 2, (uint64_t) class);
    return true;
}

/* Empty at the end, and for a word that is too long to be what the caller wants. */
static const char *next_word(zone_reader *line, char word[MAX_WORD])
{
    zone_item item;
    cc_bytes text = zone_next(line, &item) && item.text.size < MAX_WORD ? item.text : LITERAL("");
    snprintf(word, MAX_WORD, "%.*s", (int)text.size, (const char *)text.data);
    return word;
}

static bool put_name(writer *out, cc_bytes text)
{
    wire_name name;
    if (name_parse(text, &name))
        return false;
    put_bytes(out, name_bytes(&name));
    return true;
}

/* What follows \# (RFC 3597, 5). */
static bool put_generic_data(writer *out, zone_reader *line)
{
    char word[MAX_WORD];
    int64_t length = read_number(next_word(line, word), UINT16_MAX);
    for (zone_item item; zone_next(line, &item);)
        for (size_t i = 0; i < item.text.size; i += 2, length--) {
            const uint8_t *pair = item.text.data + i;
            if (i + 1 == item.text.size || !isxdigit(pair[0]) || !isxdigit(pair[1]))
                return false;
            put_number(out, 1, strtoul((char[]){(char)pair[0], (char)pair[1], 0}, NULL, 16));
        }
    return length == 0;
}

static bool put_field(writer *out, ldns_rdf_type kind, cc_bytes text)
{
    if (kind == LDNS_RDF_TYPE_DNAME)
        return put_name(out, text);
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"')
        text = (cc_bytes){text.data + 1, text.size - 2};
    char word[MAX_NAME_TEXT];
    if (text.size >= sizeof word)
        return false;
    *(char *)mempcpy(word, text.data, text.size) = '\0';
    size_t width = kind == LDNS_RDF_TYPE_INT16                                   ? 2
                   : kind == LDNS_RDF_TYPE_INT32 || kind == LDNS_RDF_TYPE_PERIOD ? 4
                                                                                 : 0;
    if (width) {
        int64_t number = read_number(word, (INT64_C(1) << 8 * width) - 1);
        put_number(out, width, (uint64_t)number);
        return number >= 0;
    }
    bool plain = kind == LDNS_RDF_TYPE_A || kind == LDNS_RDF_TYPE_AAAA || kind == LDNS_RDF_TYPE_STR;
    ldns_rdf *field = plain ? ldns_rdf_new_frm_str(kind, word) : NULL;
    if (!field)
        return false;
    put_bytes(out, (cc_bytes){ldns_rdf_data(field), ldns_rdf_size(field)});
    ldns_rdf_deep_free(field);
    return true;
}

/* It may stop after any field, as the records of an update do. */
static bool put_data(writer *out, uint16_t type, zone_reader *line)
{
    const ldns_rr_descriptor *fields = ldns_rr_descript(type);
    zone_item item;
    for (size_t i = 0; zone_next(line, &item); i++) {
        if (i == 0 && word_is(item.text, "\\#"))
            return put_generic_data(out, line);
        if (i >= ldns_rr_descriptor_maximum(fields) ||
            !put_field(out, ldns_rr_descriptor_field_type(fields, i), item.text))
            return false;
    }
    return !line->unbalanced;
}

static bool put_line(writer *out, const source *from)
{
    zone_reader line = {.zone = host->bytes(from->plan, from->given)};
    zone_item owner;
    char word[MAX_WORD];
    bool named = zone_next(&line, &owner) && put_name(out, owner.text);
    int64_t ttl = read_number(next_word(&line, word), UINT32_MAX);
    int64_t class = code_named(next_word(&line, word), "CLASS", class_named);
    int64_t type = code_named(next_word(&line, word), "TYPE", type_named);
    if (!named || ttl < 0 || class < 0 || type < 0)
        return reject(from, "", "must begin with a name, a TTL, a class and a type");
    put_number(out, 2, (uint64_t)type);
    put_number(out, 2, (uint64_t) class);
    put_number(out, 4, (uint64_t)ttl);
    length_field length = begin_block(out, LENGTH_SIZE);
    if (!put_data(out, (uint16_t)type, &line))
        return reject(from, "",
                      "has data that is not its type's names, numbers, addresses and strings; "
                      "give it in the \\# form, or as an object");
    end_block(out, length);
    return true;
}

bool put_record(writer *out, const source *from)
{
    if (host->kind(from->given) == CC_STRING)
        return put_line(out, from);
    if (!put_question(out, from))
        return false;
    put_number(out, 4, (uint64_t)host->integer(host->member(from->given, "ttl"), 0));
    put_block(out, LENGTH_SIZE, host->bytes(from->plan, host->member(from->given, "data")));
    return true;
}
