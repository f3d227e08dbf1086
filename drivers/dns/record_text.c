#include "record_text.h"

#include "kit/json_text.h"

#include <stdlib.h>
#include <string.h>

/* Nearly all records are of these types, and ldns would allocate each field. A letter stands for a
 * name or an address, and a digit for a number of so many octets. */
static const struct {
    const char *name, *fields;
} COMMON_TYPES[] = {
    [LDNS_RR_TYPE_A] = {"A", "a"},         [LDNS_RR_TYPE_NS] = {"NS", "n"},
    [LDNS_RR_TYPE_CNAME] = {"CNAME", "n"}, [LDNS_RR_TYPE_SOA] = {"SOA", "nn44444"},
    [LDNS_RR_TYPE_MX] = {"MX", "2n"},      [LDNS_RR_TYPE_DNAME] = {"DNAME", "n"},
};

static bool is_common(unsigned type)
{
    return type < COUNT(COMMON_TYPES) && COMMON_TYPES[type].name;
}

static cc_bytes name_as_text(const wire_name *name, char text[MAX_NAME_TEXT])
{
    return (cc_bytes){(uint8_t *)text, name_format(name_bytes(name), ESCAPE_SPECIALS, text)};
}

void write_owner(const decoding *from, wire_name *name, bool keep_case)
{
    char text[MAX_NAME_TEXT];
    rename_back(from->used, name->octets);
    if (!keep_case)
        name_lower(name->octets, name->size);
    put_bytes(&from->into->text, name_as_text(name, text));
}

static void write_name_field(const decoding *from, wire_name *name)
{
    char text[MAX_NAME_TEXT];
    rename_back(from->used, name->octets);
    bool has_capitals = false;
    for (size_t i = 0; i < name->size; i++)
        has_capitals |= lower_case(name->octets[i]) != name->octets[i];
    if (has_capitals) {
        add_text(&from->into->capitals, name_as_text(name, text));
        name_lower(name->octets, name->size);
    }
    put_bytes(&from->into->text, name_as_text(name, text));
}

static void put_and_free(writer *out, char *text)
{
    if (!text)
        abort();
    put_bytes(out, text_bytes(text));
    free(text);
}

void write_class_and_type(const decoding *from, const record *made)
{
    writer *out = &from->into->text;
    if (made->class == LDNS_RR_CLASS_IN)
        put_bytes(out, LITERAL("IN"));
    else
        put_and_free(out, ldns_rr_class2str(made->class));
    put_bytes(out, LITERAL(" "));
    if (is_common(made->type))
        put_bytes(out, text_bytes(COMMON_TYPES[made->type].name));
    else
        put_and_free(out, ldns_rr_type2str(made->type));
}

static bool write_common_data(const decoding *from, record *made, size_t at, size_t end)
{
    enum { ADDRESS_SIZE = 4 };
    writer *out = &from->into->text;
    for (const char *field = COMMON_TYPES[made->type].fields; *field; field++) {
        size_t start = at, width = *field == 'a' ? ADDRESS_SIZE : (size_t)(*field - '0');
        wire_name name;
        if (*field == 'n' ? !name_read(from->wire, &at, &name) || at > end : (at += width) > end)
            return false;
        put_bytes(out, LITERAL(" "));
        if (*field == 'n') {
            made->has_pointer |= at - start != name.size;
            write_name_field(from, &name);
        } else if (*field == 'a') {
            for (size_t i = start; i < at; i++) {
                put_bytes(out, first_bytes(LITERAL("."), i > start));
                put_decimal(out, from->wire.data[i]);
            }
        } else {
            put_decimal(out, number_in(from->wire, start, width));
        }
    }
    return at == end;
}

static bool format_with_ldns(const ldns_rdf *field, ldns_buffer *text)
{
    /* ldns names ports with getservbyport(), which threads cannot share and hosts differ on. */
    if (ldns_rdf_get_type(field) == LDNS_RDF_TYPE_WKS)
        return false;
    /* ldns 1.8 writes a key's name without making room. Two bytes may give ",no-default-alpn". */
    enum { MOST_TEXT_FOR_A_BYTE = 8 };
    if (ldns_rdf_get_type(field) == LDNS_RDF_TYPE_SVCPARAMS &&
        !ldns_buffer_reserve(text, ldns_rdf_size(field) * MOST_TEXT_FOR_A_BYTE))
        return false;
    return ldns_rdf2buffer_str(text, field) == LDNS_STATUS_OK;
}

static void write_field(const decoding *from, const ldns_rdf *field)
{
    put_bytes(&from->into->text, LITERAL(" "));
    /* A server's clock would make each reply differ. */
    if (ldns_rdf_get_type(field) == LDNS_RDF_TYPE_TSIGTIME) {
        put_bytes(&from->into->text, LITERAL("TIME"));
        return;
    }
    wire_name name;
    if (ldns_rdf_get_type(field) == LDNS_RDF_TYPE_DNAME &&
        name_read((cc_bytes){ldns_rdf_data(field), ldns_rdf_size(field)}, &(size_t){0}, &name)) {
        write_name_field(from, &name);
        return;
    }
    ldns_buffer *text = ldns_buffer_new(PLAIN_DATAGRAM_LIMIT);
    if (!text)
        abort();
    if (!format_with_ldns(field, text)) {
        ldns_buffer_clear(text);
        ldns_rdf2buffer_str_unknown(text, field);
    }
    cc_bytes words = {ldns_buffer_begin(text), ldns_buffer_position(text)};
    while (words.size > 0 && words.data[words.size - 1] == ' ')
        words.size--;
    put_bytes(&from->into->text, words);
    ldns_buffer_free(text);
}

/* ldns also takes data that stops after any field. Later types have optional ones. */
static bool lacks_fields(const ldns_rr *read)
{
    ldns_rr_type type = ldns_rr_get_type(read);
    return (type == LDNS_RR_TYPE_AAAA || type == LDNS_RR_TYPE_SRV ||
            (type >= LDNS_RR_TYPE_A && type <= LDNS_RR_TYPE_TXT && type != LDNS_RR_TYPE_NULL &&
             type != LDNS_RR_TYPE_WKS)) &&
           ldns_rr_get_class(read) == LDNS_RR_CLASS_IN &&
           ldns_rr_rd_count(read) < ldns_rr_descriptor_minimum(ldns_rr_descript(type));
}

bool write_data(const decoding *from, record *made, size_t start, size_t at, size_t end)
{
    size_t text_size = from->into->text.size;
    if (is_common(made->type) && write_common_data(from, made, at, end))
        return true;
    from->into->text.size = text_size;
    ldns_rr *read = NULL;
    if (ldns_wire2rr(&read, from->wire.data, from->wire.size, &start, LDNS_SECTION_ANSWER) !=
        LDNS_STATUS_OK)
        return false;
    /* ldns does not check that the fields end where the record says. */
    bool whole = start == end && !lacks_fields(read);
    size_t expanded_size = 0;
    for (size_t i = 0; whole && i < ldns_rr_rd_count(read); i++) {
        write_field(from, ldns_rr_rdf(read, i));
        expanded_size += ldns_rdf_size(ldns_rr_rdf(read, i));
    }
    made->has_pointer = expanded_size > end - at;
    ldns_rr_free(read);
    return whole;
}
