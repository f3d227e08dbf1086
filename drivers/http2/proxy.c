#include "proxy.h"

#include "hpack.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void put_as_http1(writer *out, const stream *sent)
{
    char rest[80];
    snprintf(rest, sizeof rest, " HTTP/1.1\r\nHost: " AUTHORITY "\r\nContent-Length: %zu\r\n\r\n",
             sent->body.size);
    put_bytes(out, written(&sent->method));
    put_bytes(out, LITERAL(" "));
    put_bytes(out, written(&sent->path));
    put_bytes(out, text_bytes(rest));
    put_bytes(out, written(&sent->body));
}

/* The upstream tells this case's requests and fields from others by finding them in a stream. */
void plan_for_upstream(cc_plan *making, const cc_value *test_case, const connection *rehearsed,
                       plan *out)
{
    writer text = {0};
    for (size_t i = 0; i < rehearsed->stream_count; i++)
        put_as_http1(&text, &rehearsed->streams[i]);
    for (size_t i = 0; i < rehearsed->stream_count; i++)
        put_bytes(&text, written(&rehearsed->streams[i].fields));
    out->stream = keep_written(making, &text);
    out->request_count = rehearsed->stream_count;
    out->serves_content = true;
    writer_free(&text);
    plan_script(making, test_case, out);
    refuse_own_path(making, "frames", out->stream);
}

static void add_arrival(arrivals *out, deed taken, const stream *from)
{
    out->items = with_room(out->items, out->count, sizeof(arrival));
    out->items[out->count++] = (arrival){taken, from};
}

static const char *account(const connection *link, upstream *behind, conduct *seen)
{
    answers got = {.plan = behind->plan};
    for (size_t i = 0; i < link->stream_count; i++) {
        if (!link->streams[i].reply.status)
            continue;
        got.items = with_room(got.items, got.count, sizeof(answer));
        got.items[got.count++] = link->streams[i].reply;
    }
    const char *trouble = upstream_account(behind, &got, seen);
    free(got.items);
    return trouble;
}

const char *list_arrivals(const connection *link, upstream *behind, arrivals *out)
{
    conduct seen = {0};
    const char *trouble = behind ? account(link, behind, &seen) : NULL;
    if (trouble)
        return trouble;
    if (behind && behind->relays) {
        for (size_t i = 0; i < seen.count; i++)
            if (seen.deeds[i].taken)
                add_arrival(out, seen.deeds[i], NULL);
        return NULL;
    }
    /* A proxy passes streams on in any order, so they are listed in the client's. */
    for (const stream *next = link->streams; next < link->streams + link->stream_count; next++) {
        if (behind && next->reply.number)
            add_arrival(out, behind->listed[next->reply.number - behind->first_number].taken, next);
        else if (is_echo(&next->reply))
            add_arrival(out, deed_of(&next->reply), next);
    }
    for (size_t i = 0; behind && i < behind->count; i++)
        if (!behind->requests[i].is_delivered && !behind->requests[i].is_left_out)
            add_arrival(out, behind->listed[i].taken, NULL);
    return NULL;
}
