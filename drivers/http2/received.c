/* What the server's frames mean, and the rules that they break. */
#include "connection.h"

enum { MOST_FRAMES = 100000, MOST_PINGS_DUE = 64 };

/* Once the client has broken the connection, the two sides may see its streams differently. So they
 * may while it is inside a frame, on which a server can already act. */
static void blame(connection *link, rule broken, const frame *by)
{
    if (!link->fatal.rule && !link->is_lost && !link->unread.size)
        add_fault(link, (breach){broken, by->type, by->stream});
}

/* NULL unless the frame may add to a response. */
static stream *stream_to_add_to(connection *link, const frame *next)
{
    stream *open = stream_of(link, next->stream);
    if (open && (open->reply.is_whole || open->is_reset))
        blame(link, AFTER_OWN_END, next);
    else if (open)
        return open;
    else if (is_idle(link, next->stream))
        blame(link, ON_IDLE_STREAM, next);
    return NULL;
}

static bool answers_head(const stream *open)
{
    return same_bytes(written(&open->method), LITERAL("HEAD"));
}

static void end_response(connection *link, stream *open, const frame *last)
{
    int status = open->reply.status;
    open->reply.is_whole = true;
    if (!status)
        blame(link, MISPLACED_FRAME, last);
    else if (open->stated_reply_size >= 0 && (uint64_t)open->stated_reply_size != open->size &&
             status != 204 && status != 304 && !answers_head(open) && !open->flaw)
        blame(link, WRONG_CONTENT_LENGTH, last);
}

static void read_data(connection *link, const frame *next)
{
    stream *open = stream_to_add_to(link, next);
    int64_t size = (int64_t)next->payload.size;
    if (size && size > (open ? room_on(link, open) : link->window))
        blame(link, BEYOND_WINDOW, next);
    link->window -= size;
    if (!open)
        return;
    open->credit -= size;
    open->size += next->content.size;
    if (!open->reply.status)
        blame(link, MISPLACED_FRAME, next);
    else if (open->size && answers_head(open) && open->reply.status < 300)
        blame(link, CONTENT_AFTER_HEAD, next);
    if (next->flags & END_STREAM)
        end_response(link, open, next);
}

static void read_section(connection *link, stream *open, cc_bytes fields)
{
    const frame *opener = &link->server.opener;
    bool is_trailers = open->reply.status;
    section read = check_section(fields, is_trailers ? TRAILERS : RESPONSE_HEAD);
    blame(link, read.flaw, opener);
    if (is_trailers && !(opener->flags & END_STREAM))
        blame(link, UNENDED_TRAILERS, opener);
    if (!is_trailers && read.status >= 200) {
        open->reply.status = read.status;
        link->answers++;
        open->stated_reply_size = read.has_length ? (int64_t)read.length : -1;
        field line;
        for (reader in = read_from(fields); !link->trouble && take_decoded(&in, &line);)
            link->trouble = answer_add_field(&open->reply, line.name, line.value);
        if (!link->trouble && is_echo(&open->reply))
            link->trouble = lack_of_echo(&open->reply);
    }
    if (opener->flags & END_STREAM && !read.flaw)
        end_response(link, open, opener);
    open->reply.is_whole = opener->flags & END_STREAM;
}

static void read_block(connection *link)
{
    const frame *opener = &link->server.opener;
    writer fields = {0};
    decoding how = decode_block(link->server_decoder, written(&link->server.block), &fields,
                                MOST_DECODED - link->server_decoded);
    link->server_decoded += fields.size;
    stream *open = opener->type == HEADERS ? stream_to_add_to(link, opener) : NULL;
    link->answered_fatal |= link->fatal.rule && opener->stream == link->fatal.stream;
    if (how == TOO_MANY_FIELDS) {
        link->trouble = "the responses have more than 4 MiB of fields";
    } else if (how != DECODED && link->server.block.size > MOST_JUDGED_BLOCK) {
        link->trouble = "libnghttp2 cannot decode a field block of over 32 KiB";
    } else if (how != DECODED) {
        bool has_update = number_in(written(&link->server.block), 0, 1) >> 5 == 1;
        blame(link, link->has_lower_table && !has_update ? NO_SIZE_UPDATE : UNDECODABLE, opener);
        link->is_lost = true;
        if (open)
            open->reply.is_whole = true;
    } else if (open) {
        read_section(link, open, written(&fields));
    }
    link->has_lower_table = false;
    writer_free(&fields);
}

static void read_reset(connection *link, const frame *next)
{
    stream *open = stream_of(link, next->stream);
    uint32_t code = number_in(next->payload, 0, 4);
    if (open && code == REFUSED_STREAM && is_echo(&open->reply))
        blame(link, DENIES_PROCESSING, next);
    if (open && open->was_idle_at_cancel && code != FLOW_CONTROL_ERROR) {
        blame(link, RESET_ANSWERED, next);
        return;
    }
    bool is_error = !open || (!open->is_reset && (code != NO_ERROR || !open->reply.is_whole));
    if (open) {
        link->answers += !open->is_reset;
        open->is_reset = true;
        open->is_refused |= is_error;
    }
    for (size_t i = 0; i < link->reset_count; i++)
        is_error &= link->resets[i].stream != next->stream;
    if (is_error && link->reset_count < MOST_LISTED)
        link->resets[link->reset_count++] = (reset){next->stream, code};
}

static void read_settings(connection *link, const frame *next)
{
    if (!(next->flags & ACK)) {
        blame(link, apply_settings(&link->offered, next->payload), next);
        blame(link, link->offered.of[ENABLE_PUSH] ? OFFERS_PUSH : NO_RULE, next);
        link->settings_due++;
    } else if (!owes_ack(link)) {
        blame(link, EXTRA_SETTINGS_ACK, next);
    } else {
        uint32_t size = link->asked[++link->acks].of[HEADER_TABLE_SIZE];
        link->has_lower_table |=
            size < nghttp2_hd_inflate_get_max_dynamic_table_size(link->server_decoder);
        nghttp2_hd_inflate_change_table_size(link->server_decoder, size);
    }
}

static void read_ping(connection *link, const frame *next)
{
    writer *awaited = &link->pings;
    if (!(next->flags & ACK)) {
        if (link->pings_due.size < MOST_PINGS_DUE * PING_SIZE)
            put_bytes(&link->pings_due, next->payload);
        return;
    }
    size_t at = 0;
    while (at < awaited->size && memcmp(awaited->data + at, next->payload.data, PING_SIZE) != 0)
        at += PING_SIZE;
    if (at == awaited->size) {
        blame(link, WRONG_PING_ACK, next);
        /* A PING inside an unended field block is not awaited, but its reply is a sign of life. */
        bool is_own = link->fatal.rule && same_bytes(next->payload, LITERAL(OWN_PING));
        ++*(is_own ? &link->own_ping_replies : &link->ping_replies);
        return;
    }
    ++*(same_bytes(next->payload, LITERAL(OWN_PING)) ? &link->own_ping_replies
                                                     : &link->ping_replies);
    awaited->size -= PING_SIZE;
    memmove(awaited->data + at, awaited->data + awaited->size, PING_SIZE);
}

static void read_goaway(connection *link, const frame *next)
{
    uint32_t last = number_in(next->payload, 0, 4) & LARGEST_31_BITS;
    if (link->has_goaway && last > link->last_stream)
        add_fault(link, (breach){.rule = RAISES_LAST_STREAM});
    link->has_goaway = true;
    link->last_stream = last;
    if (!has_failed(link))
        link->goaway_code = number_in(next->payload, 4, 4);
}

static void check_spare_bits(connection *link, const frame *next)
{
    if (next->type < FRAME_TYPES &&
        (next->has_reserved_bit || next->flags & ~kind_of(next->type)->flags))
        blame(link, UNUSED_BITS, next);
    for (size_t i = 0; i < next->padding.size; i++)
        blame(link, next->padding.data[i] ? NONZERO_PADDING : NO_RULE, next);
}

static void read_frame(connection *link, frame *next)
{
    rule broken = check_frame(&link->server, next, (uint32_t)kindest_setting(link, MAX_FRAME_SIZE));
    blame(link, broken, next);
    /* These leave the frame readable. */
    if (broken && broken != SETTINGS_NOT_FIRST && broken != TOO_LARGE && broken != DATA_TOO_LARGE)
        return;
    if (kind_of(next->type)->exact_size && next->payload.size != kind_of(next->type)->exact_size)
        return;
    check_spare_bits(link, next);
    if (next->type == PUSH_PROMISE) {
        link->has_pushed = true;
        blame(link, kindest_setting(link, ENABLE_PUSH) ? NO_RULE : UNWANTED_PUSH, next);
    }
    if (ends_block(next))
        read_block(link);
    else if (next->type == DATA)
        read_data(link, next);
    else if (next->type == RST_STREAM)
        read_reset(link, next);
    else if (next->type == SETTINGS)
        read_settings(link, next);
    else if (next->type == PING)
        read_ping(link, next);
    else if (next->type == GOAWAY)
        read_goaway(link, next);
}

size_t read_received(connection *link, cc_bytes data)
{
    reader in = read_from(data);
    frame next = take_frame(&in);
    if (in.failed)
        return 0;
    read_frame(link, &next);
    if (link->server.frames > MOST_FRAMES || link->server.block.size > MOST_DECODED)
        link->trouble = "the server's frames do not end";
    return data.size - in.rest.size;
}
