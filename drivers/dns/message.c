#include "message.h"

#include <inttypes.h>
#include <string.h>

cc_bytes field_bytes(const ldns_rdf *field)
{
    return (cc_bytes){ldns_rdf_data(field), ldns_rdf_size(field)};
}

static void settle_name(ldns_rdf *field, const renaming *used)
{
    if (ldns_rdf_get_type(field) != LDNS_RDF_TYPE_DNAME)
        return;
    name_lower(ldns_rdf_data(field), ldns_rdf_size(field));
    rename_back(used, ldns_rdf_data(field));
}

/* Where the record that ldns has just read from `at` says that it ends. ldns does not check. */
static size_t stated_end(cc_bytes wire, size_t at)
{
    enum { POINTER_SIZE = 2, TTL_SIZE = 4 };
    while (wire.data[at] != 0 && wire.data[at] <= MAX_LABEL_SIZE)
        at += (size_t)wire.data[at] + 1;
    at += (wire.data[at] ? POINTER_SIZE : 1) + TYPE_AND_CLASS_SIZE + TTL_SIZE;
    return at + LENGTH_SIZE + ldns_read_uint16(wire.data + at);
}

/* ldns also takes data that stops after any field. Later types have optional ones. */
static bool lacks_fields(const ldns_rr *record)
{
    ldns_rr_type type = ldns_rr_get_type(record);
    return (type == LDNS_RR_TYPE_AAAA || type == LDNS_RR_TYPE_SRV ||
            (type >= LDNS_RR_TYPE_A && type <= LDNS_RR_TYPE_TXT && type != LDNS_RR_TYPE_NULL &&
             type != LDNS_RR_TYPE_WKS)) &&
           ldns_rr_get_class(record) == LDNS_RR_CLASS_IN &&
           ldns_rr_rd_count(record) < ldns_rr_descriptor_minimum(ldns_rr_descript(type));
}

static ldns_rr *read_record(cc_bytes wire, size_t *at, ldns_pkt_section section)
{
    size_t start = *at;
    ldns_rr *record = NULL;
    if (ldns_wire2rr(&record, wire.data, wire.size, at, section) != LDNS_STATUS_OK)
        return NULL;
    if (section != LDNS_SECTION_QUESTION &&
        (*at != stated_end(wire, start) || lacks_fields(record))) {
        ldns_rr_free(record);
        return NULL;
    }
    return record;
}

static void keep(message *reply, ldns_pkt_section section, ldns_rr *record, const renaming *used)
{
    if (section == LDNS_SECTION_ADDITIONAL && ldns_rr_get_type(record) == LDNS_RR_TYPE_OPT &&
        !reply->has_opt) {
        reply->has_opt = true;
        reply->opt_ttl = ldns_rr_ttl(record);
        ldns_rr_free(record);
        return;
    }
    settle_name(ldns_rr_owner(record), used);
    for (size_t i = 0; i < ldns_rr_rd_count(record); i++)
        settle_name(ldns_rr_rdf(record, i), used);
    if (!reply->sections[section])
        reply->sections[section] = ldns_rr_list_new();
    ldns_rr_list_push_rr(reply->sections[section], record);
}

message message_decode(cc_bytes wire, const renaming *used)
{
    message reply = {.id = ldns_read_uint16(wire.data + ID_AT),
                     .flags = ldns_read_uint16(wire.data + FLAGS_AT)};
    size_t at = HEADER_SIZE;
    for (ldns_pkt_section section = 0; section <= LDNS_SECTION_ADDITIONAL; section++) {
        size_t count = ldns_read_uint16(wire.data + COUNTS_AT + section * sizeof(uint16_t));
        for (size_t i = 0; i < count && !reply.malformed; i++) {
            ldns_rr *record = read_record(wire, &at, section);
            if (record)
                keep(&reply, section, record, used);
            reply.malformed = !record;
        }
    }
    reply.has_trailing_bytes = !reply.malformed && at < wire.size;
    return reply;
}

void message_free(message *reply)
{
    for (ldns_pkt_section section = 0; section <= LDNS_SECTION_ADDITIONAL; section++)
        ldns_rr_list_deep_free(reply->sections[section]);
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

static void format_field(const ldns_rdf *field, ldns_buffer *text)
{
    if (ldns_rdf_get_type(field) == LDNS_RDF_TYPE_DNAME) {
        char name[MAX_NAME_TEXT];
        size_t size = name_format(field_bytes(field), ESCAPE_SPECIALS, name);
        if (ldns_buffer_reserve(text, size))
            ldns_buffer_write(text, name, size);
        return;
    }
    size_t start = ldns_buffer_position(text);
    if (!format_with_ldns(field, text)) {
        ldns_buffer_set_position(text, start);
        ldns_rdf2buffer_str_unknown(text, field);
    }
    while (ldns_buffer_position(text) > start && ldns_buffer_current(text)[-1] == ' ')
        ldns_buffer_skip(text, -1);
}

static void add_space(ldns_buffer *text)
{
    if (ldns_buffer_reserve(text, 1))
        ldns_buffer_write_u8(text, ' ');
}

void record_format(const ldns_rr *record, ldns_buffer *text)
{
    format_field(ldns_rr_owner(record), text);
    ldns_buffer_printf(text, " %" PRIu32 " ", ldns_rr_ttl(record));
    ldns_rr_class2buffer_str(text, ldns_rr_get_class(record));
    add_space(text);
    ldns_rr_type2buffer_str(text, ldns_rr_get_type(record));
    for (size_t i = 0; i < ldns_rr_rd_count(record); i++) {
        add_space(text);
        format_field(ldns_rr_rdf(record, i), text);
    }
}
