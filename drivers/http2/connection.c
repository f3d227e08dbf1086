#include "connection.h"

#include <stdlib.h>

void connection_begin(connection *link)
{
    *link = (connection){.streams = with_room(NULL, 0, sizeof(stream)),
                         .window = FIRST_WINDOW,
                         .client_decoder = decoder_new(),
                         .server_decoder = decoder_new(),
                         .asked = with_room(NULL, 0, sizeof(settings)),
                         .asked_count = 1,
                         .offered = first_settings};
    link->asked[0] = first_settings;
    link->offered.of[ENABLE_PUSH] = 0;
}

void connection_free(connection *link)
{
    if (!link->asked)
        return;
    for (stream *done = link->streams; done < link->streams + link->stream_count; done++) {
        writer_free(&done->method);
        writer_free(&done->path);
        writer_free(&done->fields);
        writer_free(&done->body);
        answer_free(&done->reply);
    }
    writer_free(&link->client.block);
    writer_free(&link->server.block);
    writer_free(&link->unread);
    writer_free(&link->pings);
    writer_free(&link->pings_due);
    nghttp2_hd_inflate_del(link->client_decoder);
    nghttp2_hd_inflate_del(link->server_decoder);
    free(link->streams);
    free(link->asked);
}

static int compare_ids(const void *id, const void *listed)
{
    uint32_t wanted = *(const uint32_t *)id, found = ((const stream *)listed)->id;
    return (wanted > found) - (wanted < found);
}

stream *stream_of(const connection *link, uint32_t id)
{
    return bsearch(&id, link->streams, link->stream_count, sizeof(stream), compare_ids);
}

bool is_idle(const connection *link, uint32_t id)
{
    if (id % 2 == 0)
        return id && !link->has_pushed;
    return !link->stream_count || id > link->streams[link->stream_count - 1].id;
}

int64_t kindest_setting(const connection *link, int id)
{
    uint32_t most = 0;
    for (size_t i = link->acks; i < link->asked_count; i++)
        most = link->asked[i].of[id] > most ? link->asked[i].of[id] : most;
    return most;
}

int64_t room_on(const connection *link, const stream *open)
{
    int64_t own = kindest_setting(link, INITIAL_WINDOW_SIZE) + open->credit;
    return own < link->window ? own : link->window;
}

bool is_unfinished(const stream *open)
{
    return !open->reply.is_whole && !open->is_reset && !open->is_cancelled;
}

bool is_between_frames(const connection *link)
{
    return link->client.frames && !link->unread.size &&
           (!link->client.is_in_block || link->fatal.rule == BROKEN_BLOCK);
}

bool owes_ack(const connection *link)
{
    return link->acks + 1 < link->asked_count;
}

bool has_failed(const connection *link)
{
    return link->goaway_code != NO_ERROR;
}

bool is_at_fault(const connection *link)
{
    for (size_t i = 0; i < link->stream_count; i++)
        if (link->streams[i].flaw)
            return true;
    return link->fatal.rule || link->minor.rule || link->is_lost;
}

void add_fault(connection *link, breach what)
{
    for (size_t i = 0; i < link->fault_count; i++)
        if (link->faults[i].rule == what.rule)
            return;
    if (what.rule && link->fault_count < MAX_FAULTS)
        link->faults[link->fault_count++] = what;
}
