#include "streams.h"

enum { BY_SERVER = 1, ONE_WAY = 2, STREAM_KINDS = 4, MAX_FRAME_HEAD = 19 };
/* No credit is returned: the first window is larger than what is kept. */
enum { KEPT_OF_RESPONSE = 32768, KEPT_OF_ONE_WAY = 4096 };

static size_t place_of(const streams *all, uint64_t id)
{
    size_t i = 0;
    while (i < all->count && all->written[i].id != id)
        i++;
    return i;
}

static stream state_of(const streams *all, uint64_t id)
{
    size_t place = place_of(all, id);
    return place < all->count ? all->written[place] : (stream){.id = id};
}

uint64_t streams_first_forbidden(const streams *all, bool one_way)
{
    uint64_t count = larger(all->offered.numbers[one_way ? MAX_STREAMS_UNI : MAX_STREAMS_BIDI],
                            all->raised_counts[one_way]);
    return STREAM_KINDS * count + (one_way ? ONE_WAY : 0) + all->we_are_server;
}

uint64_t streams_position(const streams *all, uint64_t id)
{
    return state_of(all, id).position;
}

uint64_t streams_window(const streams *all, uint64_t id)
{
    const uint64_t *offered = all->offered.numbers;
    stream state = state_of(all, id);
    bool ours = (id & BY_SERVER) == all->we_are_server;
    uint64_t first = offered[id & ONE_WAY ? MAX_STREAM_DATA_UNI
                             : ours       ? MAX_STREAM_DATA_REMOTE
                                          : MAX_STREAM_DATA_LOCAL];
    uint64_t credit = larger(offered[MAX_DATA], all->raised_total) - all->total_sent;
    return smaller(larger(first, state.raised_limit), state.position + credit);
}

bool streams_write(streams *all, writer *out, size_t room, const step *what, size_t *done)
{
    uint64_t id = what->stream;
    if (id >= streams_first_forbidden(all, id & ONE_WAY) || room <= MAX_FRAME_HEAD)
        return false;
    stream *state = &all->written[place_of(all, id)];
    if (state == all->written + all->count)
        all->written[all->count++].id = id;
    if (state->stopped)
        return true;
    cc_bytes rest = rest_from(what->data, *done);
    cc_bytes piece = first_bytes(
        rest, smaller(room - MAX_FRAME_HEAD, streams_window(all, id) - state->position));
    bool whole = piece.size == rest.size;
    if (whole || piece.size > 0)
        frame_write(out, &(frame){.type = FRAME_STREAM,
                                  .fin = whole && what->fin,
                                  .numbers = {[PART_STREAM] = id, [PART_OFFSET] = state->position},
                                  .bytes = {[PART_DATA] = piece}});
    state->position += piece.size;
    state->ended |= whole && what->fin;
    all->total_sent += piece.size;
    *done += piece.size;
    return whole;
}

static bool take_data(streams *all, const frame *taken)
{
    uint64_t id = taken->numbers[PART_STREAM], offset = taken->numbers[PART_OFFSET];
    cc_bytes data = taken->bytes[PART_DATA];
    if (id % STREAM_KINDS == (BY_SERVER | ONE_WAY) && id / STREAM_KINDS < ONE_WAY_STREAMS) {
        assembly *one_way = &all->one_way[id / STREAM_KINDS];
        if (!all->settings && assembly_add(one_way, offset, data, KEPT_OF_ONE_WAY).size > 0)
            all->settings = settings_read(assembled(one_way));
    }
    if (id != REQUEST_STREAM || all->we_are_server)
        return false;
    if (taken->fin) {
        all->answer_has_end = true;
        all->answer_size = offset + data.size;
    }
    if (assembly_add(&all->answer, offset, data, KEPT_OF_RESPONSE).size == 0)
        return false;
    response_read(&all->response, assembled(&all->answer));
    return true;
}

static void take_stop(streams *all, const frame *taken, writer *replies)
{
    uint64_t id = taken->numbers[PART_STREAM], code = taken->numbers[PART_ERROR];
    if (id == REQUEST_STREAM && code != H3_NO_ERROR) {
        all->stopped = true;
        all->stop_code = code;
    }
    stream *state = &all->written[place_of(all, id)];
    if (state == all->written + all->count || state->stopped || state->ended)
        return;
    state->stopped = true;
    frame reset = *taken;
    reset.type = FRAME_RESET_STREAM;
    reset.numbers[PART_FINAL_SIZE] = state->position;
    frame_write(replies, &reset);
}

static void raise_to(uint64_t *limit, const frame *taken)
{
    *limit = larger(*limit, taken->numbers[PART_MAXIMUM]);
}

bool streams_take(streams *all, const frame *taken, writer *replies)
{
    uint64_t id = taken->numbers[PART_STREAM];
    switch (taken->type) {
    case FRAME_STREAM:
        return take_data(all, taken);
    case FRAME_RESET_STREAM:
        if (id == REQUEST_STREAM) {
            all->reset = true;
            all->reset_code = taken->numbers[PART_ERROR];
        }
        break;
    case FRAME_STOP_SENDING:
        take_stop(all, taken, replies);
        break;
    case FRAME_MAX_DATA:
        raise_to(&all->raised_total, taken);
        break;
    case FRAME_MAX_STREAM_DATA:
        if (place_of(all, id) < all->count)
            raise_to(&all->written[place_of(all, id)].raised_limit, taken);
        break;
    case FRAME_MAX_STREAMS_BIDI:
    case FRAME_MAX_STREAMS_UNI:
        raise_to(&all->raised_counts[taken->type == FRAME_MAX_STREAMS_UNI], taken);
        break;
    default:
        break;
    }
    return false;
}

bool streams_answered(const streams *all)
{
    return all->reset || all->answer.whole == KEPT_OF_RESPONSE ||
           (all->answer_has_end && all->answer.whole >= all->answer_size);
}

void streams_free(streams *all)
{
    assembly_free(&all->answer);
    for (size_t i = 0; i < ONE_WAY_STREAMS; i++)
        assembly_free(&all->one_way[i]);
    response_free(&all->response);
    host->release(all->settings);
}
