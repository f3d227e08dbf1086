/* Puts a prepared case into bytes for one server. */
#include "hpack.h"
#include "plan.h"

enum { MOST_FILLED_SIZE = 1 << 20, MOST_OPENED_STREAMS = 1000 };

void put_opening(writer *out, const h2_plan *what)
{
    put_bytes(out, what->has_preface ? what->preface : LITERAL(CLIENT_MAGIC));
    if (!what->has_preface)
        put_frame(out, &(frame){.type = SETTINGS}, -1, (cc_bytes){0});
}

bool put_step(writer *out, const step *next, const settings *offered, bool *owes_size)
{
    if (next->is_raw) {
        put_bytes(out, next->payload);
        return true;
    }
    int64_t size = 0, count = 1;
    if (next->over_frame_size >= 0)
        size = offered->of[MAX_FRAME_SIZE] + next->over_frame_size;
    if (next->over_stream_limit >= 0)
        count = offered->of[MAX_CONCURRENT_STREAMS] + next->over_stream_limit;
    if (size > MOST_FILLED_SIZE + 1 || count > MOST_OPENED_STREAMS + 1)
        return false;
    writer payload = {0};
    put_bytes(&payload, first_bytes(next->payload, next->block_at));
    if (next->opens_block && *owes_size && offered->of[HEADER_TABLE_SIZE] < FIRST_TABLE_SIZE)
        put_table_size(&payload, offered->of[HEADER_TABLE_SIZE]);
    *owes_size &= !next->opens_block;
    put_bytes(&payload, rest_from(next->payload, next->block_at));
    while ((int64_t)payload.size < size)
        put_number(&payload, 1, 0);
    for (frame header = next->header; count-- > 0; header.stream += 2)
        put_frame(out, &header, next->length, written(&payload));
    writer_free(&payload);
    return true;
}

static bool needs_more_than_nc(const h2_plan *what)
{
    for (size_t i = 0; i < what->in_clear.count; i++)
        if (what->in_clear.steps[i].over_frame_size >= 0)
            return true;
    return what->needs_tls || what->opens_many_streams || what->for_upstream.script_count;
}

/* A second's sleep stands for each wait. */
cc_bytes reproduce_frames(cc_plan *making, const void *prepared)
{
    const h2_plan *what = prepared;
    if (needs_more_than_nc(what))
        return (cc_bytes){0};
    writer out = {0}, part = {0};
    put_bytes(&out, LITERAL("{\n"));
    put_opening(&part, what);
    if (!what->has_preface) {
        put_printf(&out, written(&part));
        part.size = 0;
        put_frame(&part, &(frame){.type = SETTINGS, .flags = ACK}, -1, (cc_bytes){0});
    }
    for (size_t i = 0; i <= what->in_clear.count; i++) {
        if (i < what->in_clear.count && !what->in_clear.steps[i].wait) {
            put_step(&part, &what->in_clear.steps[i], &first_settings, &(bool){false});
        } else if (part.size) {
            put_printf(&out, written(&part));
            part.size = 0;
        }
    }
    put_bytes(&out, LITERAL("} | nc -w 3 \"$HOST\" \"$PORT\" | od -A n -t x1z\n"));
    cc_bytes lines = keep_written(making, &out);
    writer_free(&out);
    writer_free(&part);
    return lines;
}
