#include "message.h"

#include "kit/json_text.h"
#include "record_text.h"

static void keep_opt(opt_record *opt, const wire_name *owner, const record *read, cc_bytes data)
{
    *opt = (opt_record){.present = true,
                        .at_root = owner->size == 1,
                        .udp_size = read->class,
                        .upper_rcode = (uint8_t)(read->ttl >> 24),
                        .version = (uint8_t)(read->ttl >> 16),
                        .flags = (uint16_t)read->ttl,
                        .options = data};
}

/* The text may still move, so the record gets only the sizes of its parts. */
static bool read_record(const decoding *from, size_t *at, section place)
{
    message *into = from->into;
    size_t start = *at, text_start = into->text.size;
    wire_name owner;
    if (!name_read(from->wire, at, &owner))
        return false;
    reader in = read_from(rest_from(from->wire, *at));
    record read = {.section = place};
    read.type = (uint16_t)take_number(&in, 2);
    read.class = (uint16_t)take_number(&in, 2);
    read.ttl = place == QUESTION ? 0 : take_number(&in, 4);
    cc_bytes data = place == QUESTION ? (cc_bytes){0} : take_block(&in, LENGTH_SIZE).rest;
    if (in.failed)
        return false;
    *at = from->wire.size - in.rest.size;
    if (place == ADDITIONAL && read.type == LDNS_RR_TYPE_OPT && !into->opt.present) {
        keep_opt(&into->opt, &owner, &read, data);
        return true;
    }
    write_owner(from, &owner, place == QUESTION);
    read.owner.size = into->text.size - text_start;
    put_bytes(&into->text, LITERAL(" "));
    if (place != QUESTION) {
        put_decimal(&into->text, read.ttl);
        put_bytes(&into->text, LITERAL(" "));
    }
    write_class_and_type(from, &read);
    size_t data_start = into->text.size + 1;
    if (place != QUESTION && !write_data(from, &read, start, *at - data.size, *at)) {
        into->only_odd_data = read.type > LDNS_RR_TYPE_TXT || read.class != LDNS_RR_CLASS_IN;
        return false;
    }
    read.line.size = into->text.size - text_start;
    read.data.size = into->text.size > data_start ? into->text.size - data_start : 0;
    put_bytes(&into->table, (cc_bytes){(const uint8_t *)&read, sizeof read});
    return true;
}

static void point_into_text(message *read)
{
    static record none;
    read->records = read->table.data ? (record *)read->table.data : &none;
    const uint8_t *at = read->text.data;
    for (record *each = read->records; each < end_of(read, ADDITIONAL); each++) {
        each->line.data = each->owner.data = at;
        at += each->line.size;
        each->data.data = at - each->data.size;
    }
}

message message_decode(cc_bytes wire, const renaming *used)
{
    message read = {.id = ldns_read_uint16(wire.data + ID_AT),
                    .flags = ldns_read_uint16(wire.data + FLAGS_AT),
                    .size = wire.size};
    decoding from = {wire, used, &read};
    size_t at = HEADER_SIZE;
    for (section place = QUESTION; place < SECTION_COUNT; place++) {
        size_t count = ldns_read_uint16(wire.data + COUNTS_AT + place * sizeof(uint16_t));
        for (size_t i = 0; i < count && !read.malformed; i++)
            read.malformed = !read_record(&from, &at, place);
        read.starts[place + 1] = read.table.size / sizeof(record);
    }
    read.has_trailing_bytes = !read.malformed && at < wire.size;
    point_into_text(&read);
    return read;
}

void message_free(message *done)
{
    writer_free(&done->text);
    writer_free(&done->table);
    if (done->capitals.count)
        host->release(sorted_array(&done->capitals));
}

unsigned message_rcode(const message *whole)
{
    enum { HEADER_RCODE_WIDTH = 4 };
    return (unsigned)whole->opt.upper_rcode << HEADER_RCODE_WIDTH | (whole->flags & RCODE_BITS);
}

size_t count_of_type(const message *whole, section first, section last, unsigned type)
{
    size_t count = 0;
    for (const record *each = first_of(whole, first); each < end_of(whole, last); each++)
        count += each->type == type;
    return count;
}

bool name_text_is_within(cc_bytes name, cc_bytes ancestor)
{
    wire_name lower, upper;
    return !name_parse(name, &lower) && !name_parse(ancestor, &upper) &&
           name_is_within(name_bytes(&lower), name_bytes(&upper));
}

bool option_next(reader *options, uint16_t *code, cc_bytes *data)
{
    if (options->rest.size == 0)
        return false;
    *code = (uint16_t)take_number(options, 2);
    *data = take_block(options, LENGTH_SIZE).rest;
    return !options->failed;
}

bool options_are_whole(cc_bytes options)
{
    reader in = read_from(options);
    while (option_next(&in, &(uint16_t){0}, &(cc_bytes){0}))
        continue;
    return !in.failed;
}
