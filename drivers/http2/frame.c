#include "frame.h"

enum { SETTING_SIZE = 6, PROMISE_SIZE = 4 };

/* clang-format off */
const char *const error_names[ERROR_CODES] = {
    "NO_ERROR", "PROTOCOL_ERROR", "INTERNAL_ERROR", "FLOW_CONTROL_ERROR", "SETTINGS_TIMEOUT",
    "STREAM_CLOSED", "FRAME_SIZE_ERROR", "REFUSED_STREAM", "CANCEL", "COMPRESSION_ERROR",
    "CONNECT_ERROR", "ENHANCE_YOUR_CALM", "INADEQUATE_SECURITY", "HTTP_1_1_REQUIRED"};

const char *const setting_names[SETTING_IDS] = {
    NULL, "HEADER_TABLE_SIZE", "ENABLE_PUSH", "MAX_CONCURRENT_STREAMS", "INITIAL_WINDOW_SIZE",
    "MAX_FRAME_SIZE", "MAX_HEADER_LIST_SIZE"};
/* clang-format on */

const settings first_settings = {
    {0, FIRST_TABLE_SIZE, 1, UINT32_MAX, FIRST_WINDOW, FIRST_FRAME_SIZE, UINT32_MAX}};

const frame_kind *kind_of(uint8_t type)
{
    static const frame_kind kinds[FRAME_TYPES + 1] = {
        {"DATA", "6.1", END_STREAM | PADDED, NOT_ZERO, 0, 0},
        {"HEADERS", "6.2", END_STREAM | END_HEADERS | PADDED | HAS_PRIORITY, NOT_ZERO, 0, 0},
        {"PRIORITY", "6.3", 0, NOT_ZERO, 0, PRIORITY_SIZE},
        {"RST_STREAM", "6.4", 0, NOT_ZERO, 0, 4},
        {"SETTINGS", "6.5", ACK, ONLY_ZERO, 0, 0},
        {"PUSH_PROMISE", "6.6", END_HEADERS | PADDED, NOT_ZERO, 0, 0},
        {"PING", "6.7", ACK, ONLY_ZERO, 0, PING_SIZE},
        {"GOAWAY", "6.8", 0, ONLY_ZERO, 8, 0},
        {"WINDOW_UPDATE", "6.9", 0, ANY_STREAM, 0, 4},
        {"CONTINUATION", "6.10", END_HEADERS, NOT_ZERO, 0, 0},
        {"new type of", "4.1", 0, ANY_STREAM, 0, 0}};
    return &kinds[type < FRAME_TYPES ? type : FRAME_TYPES];
}

frame take_frame(reader *in)
{
    frame next = {0};
    size_t size = take_number(in, 3);
    next.type = (uint8_t)take_number(in, 1);
    next.flags = (uint8_t)take_number(in, 1);
    uint32_t stream = take_number(in, 4);
    next.stream = stream & LARGEST_31_BITS;
    next.has_reserved_bit = stream != next.stream;
    next.payload = take_bytes(in, size);
    return next;
}

void put_frame(writer *out, const frame *header, int64_t length, cc_bytes payload)
{
    put_number(out, 3, length < 0 ? payload.size : (uint64_t)length);
    put_number(out, 1, header->type);
    put_number(out, 1, header->flags);
    put_number(out, 4, header->stream);
    put_bytes(out, payload);
}

static bool has_possible_length(const frame *next)
{
    const frame_kind *kind = kind_of(next->type);
    size_t size = next->payload.size;
    if (next->type == SETTINGS)
        return next->flags & ACK ? size == 0 : size % SETTING_SIZE == 0;
    return kind->exact_size ? size == kind->exact_size : size >= kind->least_size;
}

static rule cut_content(frame *next)
{
    uint8_t flags = next->flags & kind_of(next->type)->flags;
    reader in = read_from(next->payload);
    size_t padding = flags & PADDED ? take_number(&in, 1) : 0;
    take_bytes(&in, flags & HAS_PRIORITY ? PRIORITY_SIZE : 0);
    take_bytes(&in, next->type == PUSH_PROMISE ? PROMISE_SIZE : 0);
    if (in.failed || !has_possible_length(next))
        return next->type == DATA || next->type == PRIORITY ? WRONG_LENGTH_ON_STREAM : WRONG_LENGTH;
    if (padding > in.rest.size)
        return LONG_PADDING;
    next->content = take_bytes(&in, in.rest.size - padding);
    next->padding = in.rest;
    return NO_RULE;
}

static bool carries_fields(const frame *next)
{
    return next->type == HEADERS || next->type == PUSH_PROMISE || next->type == CONTINUATION;
}

bool ends_block(const frame *checked)
{
    return carries_fields(checked) && checked->flags & END_HEADERS;
}

static rule check_place(const framing *side, const frame *next)
{
    const frame_kind *kind = kind_of(next->type);
    if (side->is_in_block && (next->type != CONTINUATION || next->stream != side->opener.stream))
        return BROKEN_BLOCK;
    if (kind->streams == (next->stream ? ONLY_ZERO : NOT_ZERO))
        return next->stream ? OFF_STREAM_ZERO : ON_STREAM_ZERO;
    return next->type == CONTINUATION && !side->is_in_block ? STRAY_CONTINUATION : NO_RULE;
}

static rule check_size(const frame *next, uint32_t size_limit)
{
    if (next->payload.size <= size_limit)
        return NO_RULE;
    if (next->type == DATA)
        return DATA_TOO_LARGE;
    return carries_fields(next) || !next->stream ? TOO_LARGE : NO_RULE;
}

rule check_frame(framing *side, frame *next, uint32_t size_limit)
{
    rule broken = more_telling(cut_content(next), check_place(side, next));
    broken = more_telling(broken, check_size(next, size_limit));
    if (side->frames++ == 0 && (next->type != SETTINGS || next->flags & ACK))
        broken = SETTINGS_NOT_FIRST;
    if (!broken && next->type == WINDOW_UPDATE &&
        !(number_in(next->payload, 0, 4) & LARGEST_31_BITS))
        broken = next->stream ? NO_STREAM_INCREMENT : NO_INCREMENT;
    if (carries_fields(next)) {
        if (next->type != CONTINUATION || !side->is_in_block) {
            side->opener =
                (frame){.type = next->type, .flags = next->flags, .stream = next->stream};
            side->block.size = 0;
        }
        put_bytes(&side->block, next->content);
        side->is_in_block = !ends_block(next);
    }
    return broken;
}

rule apply_settings(settings *into, cc_bytes payload)
{
    for (reader in = read_from(payload); in.rest.size >= SETTING_SIZE;) {
        uint32_t id = take_number(&in, 2), value = take_number(&in, 4);
        if (id == ENABLE_PUSH && value > 1)
            return BAD_PUSH_SETTING;
        if (id == INITIAL_WINDOW_SIZE && value > LARGEST_31_BITS)
            return BAD_WINDOW_SETTING;
        if (id == MAX_FRAME_SIZE && (value < FIRST_FRAME_SIZE || value > LARGEST_FRAME))
            return BAD_FRAME_SETTING;
        if (id < SETTING_IDS)
            into->of[id] = value;
    }
    return NO_RULE;
}
