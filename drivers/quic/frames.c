#include "frames.h"

enum { FIRST_STREAM_TYPE = 0x08, HAS_FIN = 1, HAS_LENGTH = 2, HAS_OFFSET = 4, STREAM_FLAGS = 7 };
enum { DATAGRAM_WITHOUT_LENGTH = 0x30, ECN_COUNTS = 3 };

const frame_rule frame_rules[FRAME_TYPES] = {
    [FRAME_PADDING] = {"padding", {0}},
    [FRAME_PING] = {"ping", {0}},
    [FRAME_ACK] = {"ack", {PART_LARGEST, PART_DELAY, PART_RANGE_COUNT, PART_FIRST_RANGE}},
    [FRAME_ACK_ECN] = {"ack_ecn", {PART_LARGEST, PART_DELAY, PART_RANGE_COUNT, PART_FIRST_RANGE}},
    [FRAME_RESET_STREAM] = {"reset_stream", {PART_STREAM, PART_ERROR, PART_FINAL_SIZE}},
    [FRAME_STOP_SENDING] = {"stop_sending", {PART_STREAM, PART_ERROR}},
    [FRAME_CRYPTO] = {"crypto", {PART_OFFSET, PART_DATA}},
    [FRAME_NEW_TOKEN] = {"new_token", {PART_TOKEN}},
    [FRAME_STREAM] = {"stream", {PART_STREAM, PART_OFFSET, PART_DATA}},
    [FRAME_MAX_DATA] = {"max_data", {PART_MAXIMUM}},
    [FRAME_MAX_STREAM_DATA] = {"max_stream_data", {PART_STREAM, PART_MAXIMUM}},
    [FRAME_MAX_STREAMS_BIDI] = {"max_streams_bidi", {PART_MAXIMUM}},
    [FRAME_MAX_STREAMS_UNI] = {"max_streams_uni", {PART_MAXIMUM}},
    [FRAME_DATA_BLOCKED] = {"data_blocked", {PART_MAXIMUM}},
    [FRAME_STREAM_DATA_BLOCKED] = {"stream_data_blocked", {PART_STREAM, PART_MAXIMUM}},
    [FRAME_STREAMS_BLOCKED_BIDI] = {"streams_blocked_bidi", {PART_MAXIMUM}},
    [FRAME_STREAMS_BLOCKED_UNI] = {"streams_blocked_uni", {PART_MAXIMUM}},
    [FRAME_NEW_ID] = {"new_connection_id",
                      {PART_SEQUENCE, PART_RETIRE_PRIOR_TO, PART_ID, PART_RESET_TOKEN}},
    [FRAME_RETIRE_ID] = {"retire_connection_id", {PART_SEQUENCE}},
    [FRAME_PATH_CHALLENGE] = {"path_challenge", {PART_PATH_DATA}},
    [FRAME_PATH_RESPONSE] = {"path_response", {PART_PATH_DATA}},
    [FRAME_CLOSE] = {"connection_close", {PART_ERROR, PART_FRAME_TYPE, PART_REASON}},
    [FRAME_APPLICATION_CLOSE] = {"application_close", {PART_ERROR, PART_REASON}},
    [FRAME_HANDSHAKE_DONE] = {"handshake_done", {0}},
    [FRAME_DATAGRAM] = {"datagram", {PART_DATA}}};

const char *const part_names[PART_COUNT] = {[PART_STREAM] = "stream",
                                            [PART_ERROR] = "error",
                                            [PART_OFFSET] = "offset",
                                            [PART_FINAL_SIZE] = "final_size",
                                            [PART_MAXIMUM] = "maximum",
                                            [PART_SEQUENCE] = "sequence",
                                            [PART_RETIRE_PRIOR_TO] = "retire_prior_to",
                                            [PART_FRAME_TYPE] = "frame_type",
                                            [PART_LARGEST] = "largest",
                                            [PART_DELAY] = "delay",
                                            [PART_RANGE_COUNT] = "range_count",
                                            [PART_FIRST_RANGE] = "first_range",
                                            [PART_DATA] = "data",
                                            [PART_TOKEN] = "token",
                                            [PART_REASON] = "reason",
                                            [PART_ID] = "id",
                                            [PART_RESET_TOKEN] = "reset_token",
                                            [PART_PATH_DATA] = "data"};

static const size_t fixed_sizes[PART_COUNT] = {[PART_RESET_TOKEN] = 16, [PART_PATH_DATA] = 8};

void frame_write(writer *out, const frame *given)
{
    put_varint(out, given->type | given->fin);
    if (given->type >= FRAME_TYPES)
        return;
    for (const part_id *part = frame_rules[given->type].parts; *part; part++) {
        if (*part < PART_DATA)
            put_varint(out, given->numbers[*part]);
        else if (*part == PART_ID || fixed_sizes[*part])
            put_block(out, *part == PART_ID, given->bytes[*part]);
        else
            put_sized(out, given->bytes[*part]);
    }
}

static void take_part(reader *in, frame *taken, part_id part)
{
    if (part < PART_DATA)
        taken->numbers[part] = take_varint(in);
    else if (part == PART_ID)
        taken->bytes[part] = take_block(in, 1).rest;
    else
        taken->bytes[part] = fixed_sizes[part] ? take_bytes(in, fixed_sizes[part]) : take_sized(in);
}

static void take_stream(reader *in, frame *taken, uint64_t flags)
{
    taken->type = FRAME_STREAM;
    taken->fin = flags & HAS_FIN;
    taken->numbers[PART_STREAM] = take_varint(in);
    taken->numbers[PART_OFFSET] = flags & HAS_OFFSET ? take_varint(in) : 0;
    taken->bytes[PART_DATA] = flags & HAS_LENGTH ? take_sized(in) : take_bytes(in, in->rest.size);
}

static void take_ranges(reader *in, frame *ack)
{
    cc_bytes start = in->rest;
    uint64_t left = 2 * ack->numbers[PART_RANGE_COUNT];
    for (left += ack->type == FRAME_ACK_ECN ? ECN_COUNTS : 0; left > 0 && !in->failed; left--)
        take_varint(in);
    ack->bytes[PART_DATA] = first_bytes(start, start.size - in->rest.size);
}

bool frame_take(reader *in, frame *taken)
{
    uint64_t type = take_varint(in);
    *taken = (frame){.type = type};
    if ((type | STREAM_FLAGS) == (FIRST_STREAM_TYPE | STREAM_FLAGS)) {
        take_stream(in, taken, type);
    } else if (type == DATAGRAM_WITHOUT_LENGTH) {
        take_bytes(in, in->rest.size);
    } else if (type < FRAME_TYPES && frame_rules[type].name) {
        for (const part_id *part = frame_rules[type].parts; *part; part++)
            take_part(in, taken, *part);
    } else {
        return false;
    }
    if (type == FRAME_ACK || type == FRAME_ACK_ECN)
        take_ranges(in, taken);
    return !in->failed;
}
