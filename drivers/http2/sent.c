/* What the client's frames mean, and the first rules that they break. */
#include "connection.h"

enum { MOST_SETTINGS_FRAMES = 1024 };

static void add_breach(connection *link, rule broken, const frame *by)
{
    breach *first = is_connection_error(broken) ? &link->fatal : &link->minor;
    if (broken && !first->rule && !link->fatal.rule && !link->is_lost)
        *first = (breach){broken, by->type, by->stream};
}

static void add_flaw(stream *open, rule flaw)
{
    if (!flaw || open->flaw)
        return;
    open->flaw = flaw;
    open->flaw_is_in_head = !open->has_head;
    open->flaw_is_provable = !open->has_head || open->is_awaited;
}

static void check_size_so_far(stream *open)
{
    bool is_over = open->body_size > (uint64_t)open->stated_size;
    bool is_under = open->is_sent && open->body_size < (uint64_t)open->stated_size;
    if (open->stated_size >= 0 && (is_over || is_under))
        add_flaw(open, WRONG_CONTENT_LENGTH);
}

/* NULL unless the frame may add to a request. */
static stream *stream_to_add_to(connection *link, const frame *next)
{
    stream *open = stream_of(link, next->stream);
    if (open && !open->is_sent && !open->is_cancelled)
        return open;
    link->is_odd = true;
    if (open && !open->is_cancelled)
        add_breach(link, AFTER_END_STREAM, next);
    return NULL;
}

static void read_data(connection *link, const frame *next)
{
    stream *open = stream_to_add_to(link, next);
    if (!open)
        return;
    put_bytes(&open->body, first_bytes(next->content, SHOWN_BODY - open->body.size));
    open->body_size += next->content.size;
    open->is_sent = next->flags & END_STREAM;
    link->is_odd |=
        open->body_size > FIRST_FRAME_SIZE || same_bytes(written(&open->method), LITERAL("GET"));
    check_size_so_far(open);
    open->is_awaited = false;
}

static void open_stream(connection *link, const frame *next)
{
    if (stream_of(link, next->stream) || !next->stream)
        return;
    if (next->stream % 2 == 0 || !is_idle(link, next->stream)) {
        add_breach(link, next->stream % 2 ? LOWER_STREAM : EVEN_STREAM, next);
    } else if (link->stream_count == MOST_STREAMS) {
        link->is_lost = true;
    } else {
        link->streams = with_room(link->streams, link->stream_count, sizeof(stream));
        link->streams[link->stream_count++] =
            (stream){.id = next->stream, .stated_size = -1, .stated_reply_size = -1};
    }
}

static void read_section(connection *link, stream *open, cc_bytes fields)
{
    section read = check_section(fields, open->has_head ? TRAILERS : REQUEST_HEAD);
    put_bytes(&open->fields, fields);
    link->is_odd |= read.is_odd;
    open->is_sent = link->client.opener.flags & END_STREAM;
    add_flaw(open, read.flaw);
    if (!open->has_head) {
        put_bytes(&open->method, read.pseudo[METHOD]);
        put_bytes(&open->path, read.pseudo[PATH]);
        open->has_bad_length = read.has_bad_length;
        open->stated_size = read.has_length ? (int64_t)read.length : -1;
        add_flaw(open, read.lengths_differ ? WRONG_CONTENT_LENGTH : NO_RULE);
    } else if (!open->is_sent) {
        add_flaw(open, UNENDED_TRAILERS);
    }
    check_size_so_far(open);
    open->has_head = true;
    open->is_awaited = false;
}

static void read_block(connection *link)
{
    cc_bytes block = written(&link->client.block);
    writer fields = {0};
    decoding how = link->client_decoded < MOST_DECODED
                       ? decode_block(link->client_decoder, block, &fields,
                                      MOST_DECODED - link->client_decoded)
                       : TOO_MANY_FIELDS;
    link->client_decoded += fields.size;
    bool may_pad_a_number = contains(block, LITERAL("\x80\x80"));
    if (how == NOT_HPACK && block.size <= MOST_JUDGED_BLOCK && !may_pad_a_number)
        add_breach(link, UNDECODABLE, &link->client.opener);
    link->is_lost |= how != DECODED;
    link->is_odd |= may_pad_a_number;
    stream *open =
        link->client.opener.type == HEADERS ? stream_to_add_to(link, &link->client.opener) : NULL;
    if (open)
        read_section(link, open, written(&fields));
    writer_free(&fields);
}

static void read_settings(connection *link, const frame *next)
{
    if (next->flags & ACK) {
        /* The RFC does not say what becomes of an acknowledgment of nothing. */
        link->is_odd |= !link->settings_due;
        link->settings_due -= link->settings_due > 0;
        nghttp2_hd_inflate_change_table_size(link->client_decoder,
                                             link->offered.of[HEADER_TABLE_SIZE]);
        return;
    }
    /* A server may know more settings than RFC 9113 has, and may limit their number. */
    link->is_odd |= next->payload.size;
    settings changed = link->asked[link->asked_count - 1];
    add_breach(link, apply_settings(&changed, next->payload), next);
    link->is_lost |= link->asked_count == MOST_SETTINGS_FRAMES;
    if (link->asked_count == MOST_SETTINGS_FRAMES)
        return;
    link->asked = with_room(link->asked, link->asked_count, sizeof changed);
    link->asked[link->asked_count++] = changed;
}

/* For a frame that is well-formed, as far as the connection goes. */
static void read_meaning(connection *link, const frame *next)
{
    stream *open = stream_of(link, next->stream);
    uint32_t number = number_in(next->payload, 0, 4) & LARGEST_31_BITS;
    if (next->type == DATA) {
        read_data(link, next);
    } else if (next->type == SETTINGS) {
        read_settings(link, next);
    } else if (next->type == PING && !(next->flags & ACK)) {
        put_bytes(&link->pings, next->payload);
    } else if (next->type == WINDOW_UPDATE && (open || !next->stream)) {
        *(open ? &open->credit : &link->window) += number;
    } else if (next->type == RST_STREAM && open) {
        open->was_idle_at_cancel =
            is_unfinished(open) && !open->flaw && !link->minor.rule &&
            (open->is_awaited || (open->is_sent && open->reply.status && room_on(link, open) <= 0));
        open->is_cancelled = link->is_odd = true;
    } else if (next->type != HEADERS && next->type != CONTINUATION) {
        link->is_odd = true;
        link->sent_goaway |= next->type == GOAWAY;
    }
}

static void read_frame(connection *link, frame *next)
{
    /* A server's limit counts before the client has heard of it. */
    uint32_t limit = link->server.frames ? link->offered.of[MAX_FRAME_SIZE] : LARGEST_FRAME;
    rule broken = check_frame(&link->client, next, limit);
    link->is_odd |= next->payload.size > FIRST_FRAME_SIZE || next->padding.size ||
                    (next->type == HEADERS && next->flags & HAS_PRIORITY);
    if (next->type == PUSH_PROMISE)
        broken = more_telling(broken, CLIENT_PUSH);
    else if (!is_connection_error(broken) && is_idle(link, next->stream) &&
             (next->type == DATA || next->type == RST_STREAM || next->type == WINDOW_UPDATE))
        broken = ON_IDLE_STREAM;
    add_breach(link, broken, next);
    stream *open = stream_of(link, next->stream);
    /* Servers that follow RFC 7540 reset a stream that depends on itself. */
    bool is_own_parent = (number_in(next->payload, 0, 4) & LARGEST_31_BITS) == next->stream;
    if (open && (next->type != PRIORITY || broken || is_own_parent))
        open->was_idle_at_cancel = false;
    if (next->type == HEADERS)
        open_stream(link, next);
    if (ends_block(next))
        read_block(link);
    else if (!is_connection_error(broken))
        read_meaning(link, next);
}

void read_sent(connection *link, cc_bytes bytes)
{
    writer *unread = &link->unread;
    put_bytes(unread, bytes);
    reader in = read_from(written(unread));
    if (!link->has_magic) {
        cc_bytes magic = take_bytes(&in, sizeof CLIENT_MAGIC - 1);
        if (in.failed)
            return;
        link->has_magic = true;
        add_breach(link, same_bytes(magic, LITERAL(CLIENT_MAGIC)) ? NO_RULE : BAD_PREFACE,
                   &(frame){0});
    }
    cc_bytes rest = in.rest;
    for (frame next; next = take_frame(&in), !in.failed; rest = in.rest)
        read_frame(link, &next);
    if (rest.size)
        memmove(unread->data, rest.data, rest.size);
    unread->size = rest.size;
}

void add_late_breaches(connection *link)
{
    if (link->window > LARGEST_31_BITS)
        add_breach(link, WINDOW_TOO_LARGE, &(frame){.type = WINDOW_UPDATE});
    int64_t initial = link->asked[link->asked_count - 1].of[INITIAL_WINDOW_SIZE];
    size_t unfinished = 0;
    for (const stream *open = link->streams; open < link->streams + link->stream_count; open++) {
        if (!is_unfinished(open))
            continue;
        frame on_it = {.stream = open->id};
        if (initial + open->credit > LARGEST_31_BITS)
            add_breach(link, STREAM_WINDOW_TOO_LARGE, &on_it);
        if (++unfinished > link->offered.of[MAX_CONCURRENT_STREAMS])
            add_breach(link, TOO_MANY_STREAMS, &on_it);
    }
}
