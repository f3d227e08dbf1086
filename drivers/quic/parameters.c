#include "parameters.h"

enum { GREASE_QUIC_BIT = 0x2ab2 };

static const char *const names[NUMBERED_PARAMETERS] = {
    [MAX_DATAGRAM_SIZE] = "max_udp_payload_size",
    [MAX_DATA] = "initial_max_data",
    [MAX_STREAM_DATA_LOCAL] = "initial_max_stream_data_bidi_local",
    [MAX_STREAM_DATA_REMOTE] = "initial_max_stream_data_bidi_remote",
    [MAX_STREAM_DATA_UNI] = "initial_max_stream_data_uni",
    [MAX_STREAMS_BIDI] = "initial_max_streams_bidi",
    [MAX_STREAMS_UNI] = "initial_max_streams_uni",
    [MAX_ACK_DELAY] = "max_ack_delay",
    [ID_LIMIT] = "active_connection_id_limit",
    [MAX_DATAGRAM_FRAME_SIZE] = "max_datagram_frame_size"};

parameters parameters_read(cc_bytes encoded)
{
    parameters read = {
        .known = true,
        .numbers = {[MAX_DATAGRAM_SIZE] = 65527, [MAX_ACK_DELAY] = 25, [ID_LIMIT] = 2}};
    for (reader in = read_from(encoded); in.rest.size > 0;) {
        uint64_t id = take_varint(&in);
        reader value = read_from(take_sized(&in));
        read.greases_fixed_bit |= id == GREASE_QUIC_BIT;
        if (id == RESET_TOKEN && value.rest.size == RESET_TOKEN_SIZE) {
            memcpy(read.reset_token, value.rest.data, RESET_TOKEN_SIZE);
            read.has_reset_token = true;
        } else if (id < NUMBERED_PARAMETERS && names[id] && value.rest.size > 0) {
            read.numbers[id] = take_varint(&value);
        }
    }
    return read;
}

cc_value *parameters_value(const parameters *given)
{
    cc_value *result = host->new_object();
    for (size_t id = 0; id < NUMBERED_PARAMETERS; id++)
        if (names[id])
            host->set(result, names[id], host->new_integer((int64_t)given->numbers[id]));
    host->set(result, "grease_quic_bit", host->new_boolean(given->greases_fixed_bit));
    return result;
}
