#include "query.h"

#include "query_records.h"
#include "zone.h"

#include <string.h>

enum { MAX_DATAGRAM = 65507 };

static const char *const SENDING_KEYS[] = {"raw", "transport", "connection", "pause_after", NULL};
static const char *const OPT_KEYS[] = {"edns_version", "dnssec_ok", "edns_flags", "edns_options",
                                       NULL};
static const char *const QUESTION_KEYS[] = {"name", "type", "class", NULL};
static const char *const LIST_KEYS[] = {"questions", "answer", "authority", "additional", NULL};

/* The first of the query's keys that is among these, or that is not; or NULL. */
static const char *find_key(const source *from, const char *const *keys, bool among)
{
    const char *key = host->next_key(from->given, NULL);
    while (key && word_is_among(text_bytes(key), keys) != among)
        key = host->next_key(from->given, key);
    return key;
}

static uint16_t read_flags(const cc_value *given)
{
    unsigned flags = (unsigned)host->integer(host->member(given, "opcode"), 0) << OPCODE_SHIFT;
    const cc_value *names = host->member(given, "flags");
    for (size_t i = 0; i < host->length(names); i++)
        for (size_t k = 0; k < COUNT(HEADER_FLAGS); k++)
            if (strcmp(host->text(host->element(names, i), ""), HEADER_FLAGS[k].name) == 0)
                flags |= HEADER_FLAGS[k].bit;
    return (uint16_t)flags;
}

static void put_opt(writer *out, const source *from)
{
    const cc_value *given = from->given, *options = host->member(given, "edns_options");
    put_number(out, 1, 0); /* the root */
    put_number(out, 2, LDNS_RR_TYPE_OPT);
    put_number(out, 2, (uint64_t)host->integer(host->member(given, "edns"), 0));
    put_number(out, 2, (uint64_t)host->integer(host->member(given, "edns_version"), 0));
    put_number(out, 2,
               (uint64_t)host->integer(host->member(given, "edns_flags"), 0) |
                   (host->boolean(host->member(given, "dnssec_ok"), false) ? DNSSEC_OK : 0));
    length_field length = begin_block(out, LENGTH_SIZE);
    for (size_t i = 0; i < host->length(options); i++) {
        const cc_value *option = host->element(options, i);
        put_number(out, 2, (uint64_t)host->integer(host->member(option, "code"), 0));
        put_block(out, LENGTH_SIZE, host->bytes(from->plan, host->member(option, "data")));
    }
    end_block(out, length);
}

static bool put_list(writer *out, const source *from, section place, const cc_value *list)
{
    source element = *from;
    element.list = LIST_KEYS[place];
    for (element.index = 0; element.index < host->length(list); element.index++) {
        element.given = host->element(list, element.index);
        if (!(place == QUESTION ? put_question : put_record)(out, &element))
            return false;
    }
    return true;
}

/* The OPT record opens its section, so that a signature can end it. */
static bool put_message(writer *out, const source *from, uint16_t id, query *encoded)
{
    bool has_lists = find_key(from, LIST_KEYS, true), has_opt = host->member(from->given, "edns");
    const cc_value *lists[SECTION_COUNT] = {0};
    for (section place = QUESTION; has_lists && place < SECTION_COUNT; place++)
        lists[place] = host->member(from->given, LIST_KEYS[place]);
    if (lists[QUESTION] && find_key(from, QUESTION_KEYS, true))
        return reject(from, find_key(from, QUESTION_KEYS, true), "cannot stand beside questions");
    if (!lists[QUESTION] && !host->member(from->given, "name"))
        return reject(from, "name", "is missing, and so is raw");
    if (!has_opt && find_key(from, OPT_KEYS, true))
        return reject(from, "edns", "is needed beside the other keys of the OPT record");
    encoded->has_records = has_lists;
    put_number(out, 2, id);
    put_number(out, 2, read_flags(from->given));
    for (section place = QUESTION; place < SECTION_COUNT; place++)
        put_number(out, 2,
                   host->length(lists[place]) + (place == QUESTION && !lists[place]) +
                       (place == ADDITIONAL && has_opt));
    if (!lists[QUESTION] && !put_question(out, from))
        return false;
    for (section place = QUESTION; place < SECTION_COUNT; place++) {
        if (place == ADDITIONAL && has_opt)
            put_opt(out, from);
        if (!put_list(out, from, place, lists[place]))
            return false;
    }
    return true;
}

static bool put_raw(writer *out, const source *from)
{
    const char *other = find_key(from, SENDING_KEYS, false);
    if (other)
        return reject(from, other, "cannot stand beside raw");
    put_bytes(out, host->bytes(from->plan, host->member(from->given, "raw")));
    return true;
}

static query_content content_of(cc_plan *plan, cc_bytes wire)
{
    if (wire.size < HEADER_SIZE)
        return (query_content){.is_malformed = true};
    message read = message_decode(wire, &(renaming){0});
    query_content says = {
        .is_malformed = read.malformed,
        .is_sound = !read.malformed && !read.has_trailing_bytes && !(read.flags & FLAG_QR),
        .opt = read.opt,
        .opt_count = read.opt.present + count_of_type(&read, ANSWER, ADDITIONAL, LDNS_RR_TYPE_OPT),
        .has_tsig = count_of_type(&read, ANSWER, ADDITIONAL, LDNS_RR_TYPE_TSIG) > 0};
    says.is_plain = says.is_sound && !(read.flags & OPCODE_BITS) && count_in(&read, QUESTION) == 1;
    if (count_in(&read, QUESTION) > 0) {
        const record *question = first_of(&read, QUESTION);
        says.name = host->join(plan, &question->owner, 1);
        says.type = question->type;
        says.class = question->class;
    }
    message_free(&read);
    return says;
}

/* The copy can be changed, since renaming overwrites the name in it. */
static void keep_message(cc_plan *plan, query *encoded, cc_bytes framed, bool has_name)
{
    uint8_t *kept = memcpy(host->allocate(plan, framed.size), framed.data, framed.size);
    encoded->framed = (cc_bytes){kept, framed.size};
    encoded->message = rest_from(encoded->framed, LENGTH_SIZE);
    uint8_t header[HEADER_SIZE] = {0};
    memcpy(header, encoded->message.data, first_bytes(encoded->message, HEADER_SIZE).size);
    encoded->id = ldns_read_uint16(header + ID_AT);
    encoded->flags = ldns_read_uint16(header + FLAGS_AT);
    encoded->says = content_of(plan, encoded->message);
    if (has_name) {
        encoded->name = kept + LENGTH_SIZE + HEADER_SIZE;
        while (encoded->name[encoded->name_size++])
            encoded->name_size += encoded->name[encoded->name_size - 1];
    }
    const query_content *says = &encoded->says;
    /* Where the query is not understood here, a server might find any offer in it. */
    bool unclear = (says->is_malformed && ldns_read_uint16(header + ADDITIONAL_COUNT_AT) > 0) ||
                   says->opt_count > says->opt.present;
    encoded->may_have_opt = unclear || says->opt.present;
    /* An offer below 512 counts as 512 (RFC 6891, 6.2.3). */
    encoded->reply_limit = unclear                                     ? UINT16_MAX
                           : says->opt.udp_size > PLAIN_DATAGRAM_LIMIT ? says->opt.udp_size
                                                                       : PLAIN_DATAGRAM_LIMIT;
}

static bool read_sending(const source *from, query *encoded)
{
    const char *transport = host->text(host->member(from->given, "transport"), "udp");
    const char *use = host->text(host->member(from->given, "connection"), "new");
    encoded->transport = strcmp(transport, "tcp") == 0 ? CC_STREAM : CC_DATAGRAM;
    encoded->connection = strcmp(use, "new") == 0      ? CONNECTION_NEW
                          : strcmp(use, "reused") == 0 ? CONNECTION_REUSED
                                                       : CONNECTION_PIPELINED;
    encoded->pause_after = (size_t)host->integer(host->member(from->given, "pause_after"), 0);
    if (encoded->pause_after && encoded->transport != CC_STREAM)
        return reject(from, "pause_after", "needs the transport tcp");
    if (encoded->connection != CONNECTION_NEW &&
        (encoded->transport != CC_STREAM || from->query_index == 0 ||
         encoded[-1].transport != CC_STREAM))
        return reject(from, "connection", "needs the transport tcp, here and in the query before");
    return true;
}

bool query_encode(cc_plan *plan, const cc_value *queries, size_t index, uint16_t id, query *encoded)
{
    encoded += index;
    source from = {.plan = plan, .given = host->element(queries, index), .query_index = index};
    bool is_raw = host->member(from.given, "raw");
    writer framed = {0};
    length_field length = begin_block(&framed, LENGTH_SIZE);
    bool good = read_sending(&from, encoded) &&
                (is_raw ? put_raw(&framed, &from) : put_message(&framed, &from, id, encoded));
    end_block(&framed, length);
    if (good && (framed.overflowed ||
                 (encoded->transport == CC_DATAGRAM && framed.size - LENGTH_SIZE > MAX_DATAGRAM)))
        good = reject(&from, is_raw ? "raw" : "",
                      "is longer than the 65507 octets of UDP or the 65535 of TCP");
    if (good && encoded->pause_after >= framed.size)
        good = reject(&from, "pause_after", "must be less than the query's size with its length");
    if (good)
        keep_message(plan, encoded, written(&framed), host->member(from.given, "name"));
    writer_free(&framed);
    return good;
}
